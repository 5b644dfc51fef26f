"""Reads CSV and other delimited text."""

from ingest.formats.delimited.reader import open_reader

__all__ = ["open_reader"]
