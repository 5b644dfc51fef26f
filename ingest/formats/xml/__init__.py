"""Reads XML, in which each row is one of a repeating element."""

from ingest.formats.xml.reader import open_reader

__all__ = ["open_reader"]
