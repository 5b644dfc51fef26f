"""The limits on steps that hold rows, multiply them or run a person's pattern."""

from ingest.limits import Limit

STEP_CELLS = Limit("SCRYDON_MAX_STEP_CELLS", 10_000_000, "What a step holds at once or makes from one row", "cells")
DISTINCT_ROWS = Limit("SCRYDON_MAX_DISTINCT_ROWS", 50_000_000, "The search for duplicates", "different rows")
REPLACED_TEXT = Limit("SCRYDON_MAX_REPLACED_BYTES", 4000, "The text that a replacement searches or adds", "bytes")
