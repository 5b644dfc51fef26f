"""Reads Avro container files."""

from ingest.formats.avro.reader import open_reader

__all__ = ["open_reader"]
