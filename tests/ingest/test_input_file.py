"""A person's own file is refused if another program changes it while it is being read."""

import gzip
import hashlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import blocks, hashing
from ingest.formats import open_files
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline import run, run_without_table
from ingest.problems import Refusal
from ingest.recipe import Choices
from tests.faults.test_limits import in_every_format, zipped
from tests.ingest.checking import GivenFiles

FILES = in_every_format({"a": "1", "b": "2"})
FILES |= {"rows.csv.gz": gzip.compress(b"a,b\n1,2\n"), "rows.zip": zipped(**{"rows.csv": "a,b\n1,2\n"})}


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite_and_restore_the_date(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # The file system's clock moves in ticks.
        with path.open("r+b") as file:
            file.seek(-2, os.SEEK_END)
            file.write(b"9")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def append(path):
    with path.open("ab") as file:
        file.write(b"3,4\n")


def replace(path):
    path.with_name("new").write_bytes(path.read_bytes())
    path.with_name("new").replace(path)


CHANGES = [cut, overwrite_and_restore_the_date, append, replace, os.unlink]


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return InputFile.at(path)


def refused():
    return pytest.raises(Refusal, check=lambda refusal: [each.code for each in refusal.problems] == ["file-changed"])


@pytest.mark.parametrize("name", FILES)
def test_a_file_of_any_format_that_is_cut_during_its_check_is_refused(tmp_path, name):
    source = written(tmp_path / name, FILES[name])
    with refused(), run_without_table([source], Choices(), keep_rows=True, progress=lambda _: cut(source.path)):
        pass


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("book")])  # A workbook is read at once.
def test_a_file_that_is_cut_after_its_sample_is_refused_as_changed_and_not_as_damaged(tmp_path, name):
    source = written(tmp_path / name, FILES[name])
    files, recipe = GivenFiles([source], Options()).resolved()
    cut(source.path)
    with refused():
        run(files, recipe)


@pytest.mark.parametrize("change", CHANGES)
def test_no_block_is_read_from_a_changed_file(tmp_path, monkeypatch, change):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 10_000)
    source = written(tmp_path / "a.csv", "a,b\n" + "1,2\n" * 100_000)
    remaining = open_files([source], Options()).blocks()
    next(remaining)
    change(source.path)
    with refused():
        list(remaining)


def test_a_file_that_is_cut_while_it_is_hashed_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "_AT_ONCE", 10_000)
    source = written(tmp_path / "a.csv", "1,2\n" * 100_000)
    running = hashing.RunningHash([source])
    running.stop_reading.set()
    running.take(source, 0, b"1,2\n")
    os.truncate(source.path, 0)

    with refused():
        running.result()


@given(st.lists(st.binary(max_size=40), max_size=3), st.lists(st.tuples(*[st.integers(0, 40)] * 3), max_size=8))
def test_the_hash_is_the_same_whichever_pieces_it_is_shown(tmp_path_factory, contents, reads):
    paths = [tmp_path_factory.mktemp("hashed") / "a.csv" for _ in contents]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    files = list(map(InputFile.at, paths))
    running = hashing.RunningHash(files)
    running.stop_reading.set()
    for which, start, size in reads if files else ():
        running.take(files[which % len(files)], start, contents[which % len(files)][start : start + size])

    assert running.result() == hashlib.sha256(b"".join(contents)).hexdigest()
