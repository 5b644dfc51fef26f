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


def test_a_column_with_no_header_is_named_in_words(upload):
    page = upload("id,,note\n1,03/04/2024,a\n2,04/05/2024,b\n")
    assert "The unnamed column: The file does not show" in page.look()
    assert "The unnamed column" in page.look(add="clean_text").partition("Columns")[2]
    assert "(blank)" not in page.look(add="clean_text")


def test_a_taken_name_leads_to_uploading_more(upload):
    upload("id\n1\n").confirm()
    page = upload("city,size\nOslo,3\n")
    page.post("choices", name="orders")
    assert "Choose another name. To add rows to a table, open it and press Upload more." in page.look()


def test_the_bar_counts_the_reasons_for_review_that_it_has_no_room_for(upload, analyst):
    page = upload("Email,Work email,Home email\na@example.com,b@example.com,c@example.com\n", actor=analyst)
    assert "is confidential. There is 1 more reason." in page.look()
