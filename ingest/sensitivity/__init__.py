"""Notices columns that hold personal or secret data."""

from ingest.sensitivity.detection import suggest
from ingest.sensitivity.kinds import is_more_harmful
from ingest.sensitivity.lookout import Lookout, Search
from ingest.sensitivity.runs import Run
from ingest.sensitivity.suggestion import Suggestion

__all__ = ["Lookout", "Run", "Search", "Suggestion", "is_more_harmful", "suggest"]
