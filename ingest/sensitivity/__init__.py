"""Noticing columns that hold personal or secret data."""

from ingest.sensitivity.detector import Search, SensitivityDetector
from ingest.sensitivity.kinds import Suggestion
from ingest.sensitivity.runs import SensitiveRun
from ingest.sensitivity.samples import suggest

__all__ = ["Search", "SensitiveRun", "SensitivityDetector", "Suggestion", "suggest"]
