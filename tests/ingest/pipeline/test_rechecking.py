"""A check that builds on an earlier one gives what a check from scratch gives, and reads no more than it must."""

import random
from dataclasses import replace
from itertools import count

import pytest

from ingest import blocks, disk, pipeline
from ingest.formats.delimited import splitting
from ingest.pipeline import passes, rechecking, records
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps.fill_down import FillDown
from ingest.types import BIGINT, BOOLEAN, DATE, DATETIME, DOUBLE, STRING, decimal
from tests.ingest.checking import file_of_columns

ROWS = 300
VALUES = {
    "whole": (str, ["tbc", "", "1.5", "NA", "3"]),
    "price": (lambda n: f"{n}.{n % 7}0", ["1.234", "", "-"]),
    "day": (lambda n: f"{n % 12 + 1:02}/{n % 11 + 1:02}/2024", ["25/03/2024", "soon", ""]),
    "flag": (lambda n: str(n % 2), ["2", ""]),
    "word": (lambda n: f"w{n % 5}", ["", "NA", 'a "b",\nc']),
    "late": (lambda n: f"p{n}@example.org" if n > 150 else "", ["7"]),
}
EDITS = [
    *(Edit(type=kind) for kind in (STRING, STRING, BIGINT, DOUBLE, decimal(9, 2), DATE, DATETIME, BOOLEAN)),
    *(Edit(name=name) for name in ("renamed", "other", "word")),
    *(Edit(nullable=is_so) for is_so in (True, False, False)),
    Edit(include=False),
    Edit(include=True),
    Edit(primary_key=True),
    Edit(null_words=("tbc", "-", "w1")),
    Edit(date_order="mdy"),
    Edit(unique=True),
    Edit(pattern="[^7]*"),
    Edit(condition="id <> 'r60' or word = 'w1'"),
]


@pytest.fixture(autouse=True)
def _small_blocks_in_order(monkeypatch):
    """With several threads, which plan a block first meets is a matter of timing."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    monkeypatch.setattr(splitting, "SMALL_BYTES", 0)
    monkeypatch.setattr(pipeline, "threads", passes.InThisThread)
    monkeypatch.setattr(disk, "_flush", lambda path: None)


class Checks:
    """Checks of one file, each of which builds on the one before."""

    def __init__(self, folder, columns, steps=None):
        self.given = file_of_columns(folder, columns, delimiter=",", sample_rows=10)
        self.steps = steps
        self.folders, self.earlier = (folder / str(number) for number in count()), []

    def outcome(self, edits, earlier):
        folder = next(self.folders)
        try:
            result = pipeline.run(
                *self.given.resolved(edits, steps=self.steps), None, folder, explain=True, earlier=earlier
            )
        except Refusal as refusal:
            return refusal.problems
        self.earlier = self.earlier if earlier is None else [folder]
        found = result.findings
        assert len(found.parts) > 2
        assert all((folder / part.file).stat().st_size == part.size for part in found.parts)
        files = [[disk.scan_parquet([folder / name]).collect() for name in part.files] for part in found.parts]
        stored = [[(frame.schema, frame.rows()) for frame in frames] for frames in files]
        blank = tuple(replace(part, file="", bad_file="", problems_file="", size=0) for part in found.parts)
        return replace(found, parts=blank), result.suggestions, stored, len(list(folder.glob("*.parquet")))

    def compare(self, edits):
        assert self.outcome(edits, self.earlier) == self.outcome(edits, None), edits


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_give_what_a_check_from_scratch_gives(tmp_path, seed):
    chance = random.Random(seed)
    columns = {key: [usual(row) for row in range(ROWS)] for key, (usual, _) in VALUES.items()}
    for key in chance.choices(list(VALUES), k=5):
        columns[key][chance.randrange(ROWS)] = chance.choice(VALUES[key][1])
    checks = Checks(tmp_path, columns, (FillDown(columns=("late", "word")),) if seed % 2 else None)
    path = checks.given.input_files[0].path
    lines = path.read_bytes().split(b"\r\n")
    lines.insert(chance.randrange(30, ROWS), chance.choice([b"a,b,c,d,e,f,g,h,i", b"", b"short"]))
    path.write_bytes(b"\r\n".join(lines))
    checks.given.input_files[0] = checks.given.input_files[0].at(path)
    edits = {}
    checks.outcome(edits, [])
    for _ in range(6):
        key = chance.choice(list(VALUES))
        edits[key] = Edit() if key in edits and chance.random() < 0.5 else edits.get(key, Edit()) | chance.choice(EDITS)
        checks.compare(edits)


def test_only_what_an_edit_touches_is_checked_again(tmp_path, monkeypatch):
    columns = {key: [VALUES[key][0](row) for row in range(ROWS)] for key in ("whole", "price", "word")}
    columns["whole"][140] = "tbc"
    checks, edits, typed = Checks(tmp_path, columns), {"whole": Edit(type=BIGINT)}, set()
    checks.outcome(edits, [])

    def watched(block, plan, *more, check=rechecking.check_block):
        typed.update(plan.tasks)
        return check(block, plan, *more)

    monkeypatch.setattr(rechecking, "check_block", watched)
    monkeypatch.setattr(records, "check_block", watched)
    for key, edit, expected in [
        ("whole", Edit(name="renamed"), set()),
        ("word", Edit(nullable=False), set()),
        ("word", Edit(include=False), set()),
        ("price", Edit(type=decimal(9, 2)), {"price"}),
    ]:
        edits[key] = edits.get(key, Edit()) | edit
        checks.compare(edits)
        assert typed == expected


def test_a_check_begins_afresh_if_the_earlier_one_has_lost_a_part_or_read_other_cells(tmp_path):
    checks = Checks(tmp_path, {"x": list(map(str, range(300)))})
    checks.outcome({}, [])
    next(checks.earlier[0].glob("part-*")).unlink()
    checks.compare({"x": Edit(name="y")})
    checks.given.options = replace(checks.given.options, leave_out_rows=("200",))
    checks.compare({"x": Edit(name="y")})
