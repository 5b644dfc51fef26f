import pytest

from ingest import conditions
from ingest.rule_wording import EMAIL_PATTERN, pattern_in_words


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("C-[0-9]{4}", "as “C-”, then 4 digits"),
        (r"^[A-Z]{2,3} \d+$", "as 2 to 3 capital letters, then a space, then one or more digits"),
        (r"(INV|CR)-?[a-z]\.", "as “INV” or “CR”, then optionally “-”, then 1 small letter, then “.”"),
        ("[0-9]{3,}", "as 3 or more digits"),
        (EMAIL_PATTERN, "as an email address"),
        ("AB+", "to match the regular expression AB+"),
        ("a|[0-9]", "to match the regular expression a|[0-9]"),
        ("(ab)+", "to match the regular expression (ab)+"),
    ],
)
def test_a_pattern_is_put_into_words_only_where_they_mean_the_same(pattern, words):
    assert pattern_in_words(pattern) == f"written {words}"


def test_a_condition_names_columns_by_their_labels_and_leaves_text_alone():
    labels = {"end_date": "End Date", "start_date": "Start Date", "length": "Length"}
    said = conditions.in_words("END_DATE>=start_date or (length is null and length(end_date) <> 'end_date')", labels)
    assert said == (
        "“End Date” is at least “Start Date” or (“Length” is empty and length(“End Date”) differs from 'end_date')"
    )
