import bz2
import gzip
import io
import lzma
import pickle
import tarfile

import cramjam
import polars as pl
import pytest

from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.test_opening import ASCII_ROWS, CSV, zipped
from tests.ingest.formats.text_tables import read, saved

ROWS = [["1", "Pen"], ["2", "Ink"]]


def tarred(**members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def zstd(data):
    return bytes(cramjam.zstd.compress(data))


PACKINGS = {
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstd,
    "zstd frames": lambda data: zstd(data[:9]) + zstd(data[9:]),
    "tar": lambda data: tarred(a=data),
    "tar.gz": lambda data: gzip.compress(tarred(a=data)),
    "zstd in zip": lambda data: zipped(a=zstd(data)),
    "gzip in tar.zst": lambda data: zstd(tarred(a=gzip.compress(data))),
}
each_packing = pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)


@each_packing
def test_any_format_is_read_inside_any_packing(tmp_path, pack):
    parquet = io.BytesIO()
    pl.DataFrame(ROWS, ["id", "item"], orient="row").write_parquet(parquet)
    for data in (CSV, parquet.getvalue(), b'[{"id": 1, "item": "Pen"}, {"id": 2, "item": "Ink"}]'):
        assert read(tmp_path, pack(data)).rows == ROWS


@each_packing
def test_a_packed_file_that_is_cut_off_or_too_large_is_refused(tmp_path, monkeypatch, pack):
    packed = pack(ASCII_ROWS)
    with pytest.raises(Refusal, match="cut off"):
        read(tmp_path, packed[: len(packed) * 3 // 4])
    monkeypatch.setenv("SCRYDON_MAX_UNPACKED_BYTES", "100000")
    with pytest.raises(Refusal, match="SCRYDON_MAX_UNPACKED_BYTES"):
        read(tmp_path, packed)


def test_a_tar_that_is_cut_between_two_files_is_refused(tmp_path):
    with pytest.raises(Refusal, match="cut off"):
        read(tmp_path, tarred(a=CSV, b=CSV)[:1024])


@pytest.mark.parametrize("archive", [zipped, tarred])
def test_markers_and_checksums_are_not_data(tmp_path, archive):
    extras = dict.fromkeys(["out/_SUCCESS", "out/a.csv.sha256", "out/.a.csv.crc", "SHA256SUMS", "manifest.json"], b"x")
    assert read(tmp_path, archive(**extras, **{"out/a.csv": CSV, "ready": b""})).rows == ROWS


@pytest.mark.parametrize("archive", [zipped, tarred])
def test_an_archive_of_several_files_offers_one_or_all_as_one(tmp_path, archive):
    data = archive(**{"x/south.csv": b"id,item\n3,Lamp\n", "x/north.csv": CSV})
    assert read(tmp_path, data, member="north.csv").rows == ROWS
    reader = open_files([saved(tmp_path, data)], Options(member="*.csv"))
    assert [choice.value for choice in reader.choices["member"]] == ["*", "x/north.csv", "x/south.csv"]
    cells = [pickle.loads(pickle.dumps(block.read))() for block in reader.blocks()]
    assert [(each.origin.file, each.height) for each in cells] == [("x/north.csv", 2), ("x/south.csv", 1)]
    for member in (None, "west.csv"):
        with pytest.raises(Refusal, match=r"x/north\.csv, x/south\.csv"):
            read(tmp_path, data, member=member)


def test_a_manifest_with_the_columns_of_the_data_is_data(tmp_path):
    data = zipped(**{"a.csv": CSV, "manifest.csv": b"id,item\n3,Lamp\n"})
    cells = [block.read() for block in open_files([saved(tmp_path, data)], Options(member="*")).blocks()]
    assert [(each.origin.file, each.height) for each in cells] == [("a.csv", 2), ("manifest.csv", 1)]
    with pytest.raises(Refusal, match="several data files"):
        read(tmp_path, data)


def test_a_manifest_with_other_columns_is_left_out_with_a_notice(tmp_path):
    data = zipped(**{"a.csv": CSV, "manifest.csv": b"file,rows\na.csv,2\n"})
    (cells,) = (block.read() for block in open_files([saved(tmp_path, data)], Options(member="*")).blocks())
    assert (cells.height, [notice.problem.code for notice in cells.notices]) == (2, ["other-members"])


def test_a_file_that_was_updated_in_a_tar_is_read_once(tmp_path):
    data = tarred(**{"a.csv": b"id,item\n9,Old\n", "./a.csv": CSV})
    assert read(tmp_path, data).rows == ROWS
