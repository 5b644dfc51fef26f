"""Steps change a file's cells, as text, before any type is inferred.

To add one, write a module with a subclass of `Step`, and list it in `STEPS`. Schema documents, the API and stored
recipes then know it by its tag, with its fields as their keys.
"""

from typing import TYPE_CHECKING, Union

from ingest.options import Options
from ingest.steps.add_column import AddColumn as AddColumn
from ingest.steps.clean_text import CleanText as CleanText
from ingest.steps.columns_into_rows import ColumnsIntoRows as ColumnsIntoRows
from ingest.steps.duplicates import DropDuplicates as DropDuplicates
from ingest.steps.expand import Expand as Expand
from ingest.steps.file_name import AddFileName as AddFileName
from ingest.steps.fill_down import FillDown as FillDown
from ingest.steps.filter_rows import DropRows as DropRows
from ingest.steps.filter_rows import KeepRows as KeepRows
from ingest.steps.header_into_row import HeaderIntoRow as HeaderIntoRow
from ingest.steps.headings import HeadingsIntoColumn as HeadingsIntoColumn
from ingest.steps.items import RowForEachItem as RowForEachItem
from ingest.steps.join_columns import JoinColumns as JoinColumns
from ingest.steps.merge_spellings import MergeSpellings as MergeSpellings
from ingest.steps.merge_spellings import SpellingGroup as SpellingGroup
from ingest.steps.rows_into_columns import RowsIntoColumns as RowsIntoColumns
from ingest.steps.sheet_name import AddSheetName as AddSheetName
from ingest.steps.split_column import SplitColumn as SplitColumn
from ingest.steps.step import Step as Step
from ingest.steps.swap import SwapRowsAndColumns as SwapRowsAndColumns

STEPS: tuple[type[Step], ...] = (
    ColumnsIntoRows,
    SwapRowsAndColumns,
    RowsIntoColumns,
    HeaderIntoRow,
    FillDown,
    HeadingsIntoColumn,
    RowForEachItem,
    Expand,
    SplitColumn,
    JoinColumns,
    CleanText,
    MergeSpellings,
    KeepRows,
    DropRows,
    DropDuplicates,
    AddColumn,
    AddFileName,
    AddSheetName,
)
"""Every kind of step, in the order in which a menu offers them."""

if TYPE_CHECKING:
    AnyStep = Step
else:
    AnyStep = Union[*STEPS]

STEP_SETTINGS = ("expand", "file_name_column", "sheet_name_column")


def steps_in_settings(options: Options) -> list[Step]:
    """Return the steps that the settings `file_name_column`, `sheet_name_column` and `expand` are short for."""
    steps: list[Step] = []
    if header := (options.file_name_column or "").strip():
        steps.append(AddFileName(header))
    if header := (options.sheet_name_column or "").strip():
        steps.append(AddSheetName(header))
    if options.expand:
        steps.append(Expand(options.expand))
    return steps
