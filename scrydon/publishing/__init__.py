"""Keeping masked copies of tables in PostgreSQL."""
