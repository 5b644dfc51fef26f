"""Adding rows up: the totals of each column, and a count, sum or mean for each group of rows."""

from ingest.summaries.groups import PERIODS, Group, Grouping, Measure, Summary, estimate_groups, summarise
from ingest.summaries.totals import Totals, totals_of

__all__ = ["PERIODS", "Group", "Grouping", "Measure", "Summary", "Totals", "estimate_groups", "summarise", "totals_of"]
