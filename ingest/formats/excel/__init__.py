"""Reads workbooks: xlsx, xlsm, xls, xlsb and ods. A sheet is read whole before its rows are checked."""

from ingest.formats.excel.reader import open_reader

__all__ = ["open_reader"]
