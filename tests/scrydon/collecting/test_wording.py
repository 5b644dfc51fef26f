"""A sender is told the rules with neither patterns nor physical names."""

from ingest.schema import Edit


def test_rules_are_in_words_before_and_after_the_upload(load, sender_to):
    edits = {"Code": Edit(pattern="C-[0-9]{4}"), "Paid Out": Edit(condition="paid_out <= paid_in")}
    sender = sender_to(load("Code,Paid In,Paid Out\nC-1000,5,4\n", name="claims", edits=edits).table)
    assert "written as “C-”, then 4 digits" in sender.text
    assert "“Paid Out” is at most “Paid In”" in sender.text
    page = sender.upload("Code,Paid In,Paid Out\nX1,5,4\nC-1001,5,9\n")
    assert "It must be written as “C-”, then 4 digits." in page
    assert "In each row, this must be true: “Paid Out” is at most “Paid In”." in page
    assert "paid_in" not in page
    assert "[0-9]" not in page
