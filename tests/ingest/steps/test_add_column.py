"""Adding a column whose value the file does not give."""

import pytest

import ingest
from ingest.problems import Refusal


def test_a_cell_inside_the_table_is_refused_in_a_whole_sentence(tmp_path):
    (tmp_path / "a.csv").write_text("id,n\n1,5\n2,6\n")
    with pytest.raises(Refusal, match=r"^The file does not have the value.*above the table"):
        ingest.read(tmp_path / "a.csv", steps=[{"step": "add_column", "header": "c", "source": "cell", "cell": "B2"}])
