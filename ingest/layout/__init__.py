"""Where the table lies in a grid of text cells: below titles, between margins, above notes and a total."""

from ingest.layout.finding import HEAD_ROWS, find_layout, layout_of
from ingest.layout.grid import Grid
from ingest.layout.table import Layout
from ingest.layout.tail import TAIL_ROWS

__all__ = ["HEAD_ROWS", "TAIL_ROWS", "Grid", "Layout", "find_layout", "layout_of"]
