"""Steps change a file's cells, as text, before any type is inferred.

To add one, write a module with a subclass of `Step`, and import it below. Schema documents, the API and stored recipes
then know it by its tag, with its fields as their keys.
"""

from typing import TYPE_CHECKING, Union

from ingest.options import Options
from ingest.steps.expand import Expand
from ingest.steps.file_name import AddFileName
from ingest.steps.fill_down import FillDown as FillDown
from ingest.steps.sheet_name import AddSheetName
from ingest.steps.step import Step as Step

if TYPE_CHECKING:
    AnyStep = Step
else:
    AnyStep = Union[*Step.__subclasses__()]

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
