"""The program that runs one query with DuckDB, in a process of its own.

It imports neither Django nor Polars, and is given no secret. All that it knows of a table comes in `queries.messages`.
"""
