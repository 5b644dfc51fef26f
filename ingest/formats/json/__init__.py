"""Reads JSON and JSON Lines."""

from ingest.formats.json.reader import open_reader

__all__ = ["open_reader"]
