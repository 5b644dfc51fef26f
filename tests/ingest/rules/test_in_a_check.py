"""Rules in the check of a file that goes into no table."""

import pytest

import ingest
from ingest import blocks
from ingest.column_rules import RuleWarning

SCHEMA = """
columns:
  - {name: ref, pattern: 'C-[0-9]+', unique: true}
  - {name: credit, min: 0, max: 1000, warn: [max]}
  - {name: plan, references: plans.code}
  - {name: start}
  - {name: end, condition: end >= start}
"""


@pytest.fixture
def check(tmp_path):
    def run(lines, schema=SCHEMA):
        (tmp_path / "schema.yaml").write_text(schema)
        (tmp_path / "data.csv").write_text("\n".join(["ref,credit,plan,start,end", *lines, ""]))
        return ingest.infer(tmp_path / "data.csv", schema=tmp_path / "schema.yaml", sample_rows=5)

    return run


def test_each_broken_rule_is_a_cause_with_its_row_and_a_warning_is_only_counted(check, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 600)
    lines = [f"C-{n},{n},basic,2024-01-01,2024-02-01" for n in range(60)]
    lines += [
        "C-3,1,basic,2024-01-01,",
        "D-1,5000,basic,2024-01-01,",
        "C-70,-500,basic,2024-01-01,",
        "C-70,1000.5,basic,2024-01-01,",
        "C-72,1,basic,2024-01-01,2023-01-01",
    ]
    findings = check(lines)
    assert [(c.first.row, c.first.column, c.first.code, c.first.value) for c in findings.causes] == [
        (62, "ref", "repeated-value", "C-3"),
        (63, "ref", "pattern-mismatch", "D-1"),
        (64, "credit", "below-minimum", "-500"),
        (66, "end", "condition-not-met", "2023-01-01"),
    ]
    assert findings.causes[2].first.fix == "The rule: at least 0. Correct it, or lower the minimum."
    assert (findings.rows, findings.warnings) == (61, (RuleWarning("credit", "max", 1),))
    assert [(each.problem.code, each.problem.column, each.problem.value) for each in findings.notices] == [
        ("rule-warning", "credit", "1000.5"),
        ("rule-not-checked", "plan", None),
    ]


def test_a_rule_that_does_not_suit_the_inferred_type_is_refused(check):
    with pytest.raises(ingest.Refusal, match="Only numbers, dates and times can have a range"):
        check(["C-1,much,basic,2024-01-01,2024-02-01"])
