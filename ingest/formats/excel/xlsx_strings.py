"""Reads the shared strings of an xlsx workbook, to which its cells refer by their index."""

from io import BytesIO

import numpy as np
import polars as pl

from ingest.formats.excel.xlsx_markup import cut_after
from ingest.formats.excel.xlsx_tags import Tags, Unusual
from ingest.formats.excel.xlsx_threads import read_in_threads

_PIECE_BYTES = 1024 * 1024


def plain_strings(markup: bytes) -> pl.Series:
    """Return the strings in this XML, with null for each that is not plain, or none if the XML is unusual."""
    try:
        pieces = cut_after(b"si", BytesIO(markup), _PIECE_BYTES)
        return pl.concat(read_in_threads(_strings_in, pieces), rechunk=True)
    except Unusual:
        return pl.Series(dtype=pl.String)


def _strings_in(piece: bytes) -> pl.Series:
    tags = Tags(piece)
    items = tags.find(b"<si")
    if not tags.are(items, b"<si>").all() or len(items) != len(tags.find(b"</si>")):
        raise Unusual
    return tags.texts(items + 1, b"</t></si>")


def longest_string(markup: bytes) -> int:
    """Return a number of bytes that no string in this XML exceeds, however it is written."""
    ends, every = [np.zeros(1, np.intp)], np.frombuffer(markup, np.uint8)
    for start in range(0, len(markup), _PIECE_BYTES):
        some = every[start : start + _PIECE_BYTES]
        ends.append(start + np.flatnonzero((some[:-2] == ord("s")) & (some[1:-1] == ord("i")) & (some[2:] == ord(">"))))
    return int(np.diff(np.concatenate(ends), append=len(markup)).max())
