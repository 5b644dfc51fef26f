"""Reads workbooks: xlsx, xlsm, xls, xlsb and ods. A sheet is held in memory whole."""

from ingest.formats.excel.reader import open_reader

__all__ = ["open_reader"]
