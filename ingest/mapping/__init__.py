"""Guesses, from names and sample values, at which column of a table a file's column is, and whether a file belongs.

Nothing here changes how a file is read. A person accepts a guess, and `ingest.recipe` remembers it for the source.
"""
