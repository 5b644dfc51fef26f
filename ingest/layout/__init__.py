"""Finds the tables in a grid of text cells, by giving each row a role and cutting tables from the roles.

| Module | Job |
| --- | --- |
| `grid`, `kinds`, `rows` | Cells, what one cell holds, and what one row shows |
| `header`, `layout` | A table's first rows: its titles, its header and its columns |
| `boundaries`, `notes` | Where another table starts, and which last rows are notes |
| `totals`, `landmarks`, `proving` | Which rows may be totals, the sums above each, and what those sums prove |
| `labels`, `labelling` | The roles that rows can have, and the walk down a table that gives them |
| `survey` | Every table of a sheet or a file, and the one to read |
| `table`, `view` | That table's rows for loading, and for showing |

A long file is taken for one plain table until a block shows otherwise and raises `NeedsSurvey`. Its reader then
surveys the whole file and restarts.
"""

from ingest.layout.grid import Grid, GridSource
from ingest.layout.layout import HEAD_ROWS, Layout
from ingest.layout.notes import TAIL_ROWS
from ingest.layout.sections import sections_of
from ingest.layout.survey import DeclaredTable, Survey, survey
from ingest.layout.table import ChosenTable, NeedsSurvey
from ingest.layout.view import view_of

__all__ = [
    "HEAD_ROWS",
    "TAIL_ROWS",
    "ChosenTable",
    "DeclaredTable",
    "Grid",
    "GridSource",
    "Layout",
    "NeedsSurvey",
    "Survey",
    "sections_of",
    "survey",
    "view_of",
]
