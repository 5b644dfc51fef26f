"""The confirmation page does not speak of empty cells where there are none."""

import html
import re

from scrydon.uploads.page.tokens import token_of


def test_a_column_whose_only_empty_cell_was_left_out_is_not_said_to_have_none(upload):
    page = upload("n,m\n" + "1,2\n" * 200 + "x,\n")
    page.post("settings", sample_rows="10")
    page.look()
    page.edit("n", type="BIGINT")
    assert "the rows after the preview have 1 empty cell." in page.look()
    page.look(tab="problems")
    page.post("fixes", leave_out=html.unescape(re.search(r'name="leave_out" value="([^"]*)"', page.html)[1]))
    assert "Now nullable" not in page.look()
    assert page.state.findings.columns["m"].nulls == 0


def test_a_row_with_surplus_cells_is_not_shown_as_empty_while_the_check_runs(upload):
    page = upload("a,b\n1,2\n3,4,5\n6,7\n8,9\n")
    page.look()
    assert "The first is in row 3." in page.post("columns", "?tab=problems", keys=token_of("a"), type="STRING")
