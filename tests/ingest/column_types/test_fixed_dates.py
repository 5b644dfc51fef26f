from datetime import datetime

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ingest.column_types import parse, temporal
from ingest.types import DATE, DATETIME, TIMESTAMP, Reading, Spelling

LAYOUTS = [
    ("%Y-%m-%d", Reading(DATE, Spelling(times=False))),
    ("%d.%m.%Y", Reading(DATE, Spelling(date_order="dmy", date_separator="."))),
    ("%Y%m%d", temporal.EIGHT_DIGITS),
    ("%m/%d/%Y %H:%M", Reading(DATETIME, Spelling(date_order="mdy"))),
    ("%Y-%m-%d %H:%M:%S", Reading(DATETIME)),
    ("%Y-%m-%d %H:%M:%S", Reading(DATE)),
    ("%Y-%m-%dT%H:%M:%S.123", Reading(DATETIME)),
    ("%Y-%m-%dT%H:%M:%S.%f+02:00", Reading(TIMESTAMP)),
]
moments = st.datetimes(datetime(1000, 1, 1))
slips = st.tuples(st.integers(0, 31), st.sampled_from([*"0123456789/:- x", "", "é", "00"]))


def read(cells, reading, fewest_for_arithmetic):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(temporal, "_FEWEST_FOR_ARITHMETIC", fewest_for_arithmetic)
        return parse(pl.Series(cells, dtype=pl.String), reading).values.to_list()


@settings(max_examples=60)
@given(st.sampled_from(LAYOUTS), moments, st.lists(slips, max_size=25))
@example(LAYOUTS[4], datetime(2000, 2, 28, 23, 50, 50), [(9, "9"), (8, "3"), (12, "4"), (14, "6"), (17, "6"), (6, "0")])
@example(LAYOUTS[3], datetime(2000, 1, 1, 5, 5), [(place, " ") for place in range(16)])
@example(LAYOUTS[4], datetime(2000, 1, 1, 5, 5, 5), [(place, " ") for place in range(19)])
@example(LAYOUTS[0], datetime(1900, 2, 20), [(9, "9"), (8, "0"), (5, "1"), (0, "0")])
@example(LAYOUTS[0], datetime(9999, 12, 31), [(6, "3"), (6, "1"), (9, "2"), (5, "9")])
def test_arithmetic_reads_what_the_parser_for_short_columns_reads(layout, moment, slips):
    date_format, reading = layout
    first = moment.strftime(date_format)
    cells = [first, None, *(first[:place] + text + first[place + 1 :] for place, text in slips)]
    assert read(cells, reading, 1) == read(cells, reading, 1000)
