"""Steps change a file's cells, as text, before any type is inferred.

To add one, write a module with a subclass of `Step`, and import it below. Schema documents, the API and stored recipes
then know it by its tag, with its fields as their keys.
"""

from typing import TYPE_CHECKING, Union

from ingest.options import Options
from ingest.steps.expand import Expand
from ingest.steps.file_name import AddFileName
from ingest.steps.fill_down import FillDown as FillDown
from ingest.steps.step import Step as Step

if TYPE_CHECKING:
    AnyStep = Step
else:
    AnyStep = Union[*Step.__subclasses__()]


def steps_in_settings(options: Options) -> list[Step]:
    """Return the steps that the settings `file_name_column` and `expand` are short for."""
    header = (options.file_name_column or "").strip()
    return [step for step in (header and AddFileName(header), options.expand and Expand(options.expand)) if step]
