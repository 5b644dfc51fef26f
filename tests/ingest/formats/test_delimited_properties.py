from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import blocks
from ingest.formats.decoding import Chunk
from ingest.formats.delimited.cutting import whole_rows_end
from ingest.formats.delimited.dialect import Dialect
from ingest.formats.delimited.fast_path import split_quickly
from ingest.formats.delimited.grammar import grammar_of
from ingest.formats.delimited.splitting import split_tolerantly
from ingest.options import SKIPPABLE
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import read

PIECES = [",", ",", '"', '"', '""', ',"', '",', "\n", "\n", "\r\n", "\r", " ", "=", "a", "5", "é", "\\", "\0"]
messes = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
plain_dialects = st.builds(
    Dialect,
    delimiter=st.sampled_from([",", ",", " "]),
    quote=st.sampled_from(['"', '"', ""]),
    multiline=st.booleans(),
    padded=st.booleans(),
).filter(lambda dialect: not (dialect.padded and dialect.delimiter == " "))
cells = st.text("ab1 ,;|\t\"'\\\r\n~é€😀\x1f\ufdd0\ufdd1", max_size=6)
tables = st.integers(1, 4).flatmap(lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), min_size=1, max_size=6))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def read_in_blocks(folder, data, size, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", size)
        return read(folder, data, **options)


@settings(max_examples=60)
@given(
    tables,
    st.sampled_from([",", ";", "\t", "|", " ", "||", "§", "<>"]),
    st.sampled_from(["\n", "\r\n", "\r", "~", "~~"]),
    st.sampled_from(['"', "'", "´"]),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(9, 200),
)
def test_any_table_in_any_dialect_comes_back(folder, rows, delimiter, end, quote, backslash, encoding, size):
    def written(cell):
        escaped = (
            cell.replace("\\", "\\\\").replace(quote, "\\" + quote) if backslash else cell.replace(quote, quote * 2)
        )
        return cell if cell.isalnum() else quote + escaped + quote

    rows = rows * 15
    headers = [f"h{number}" for number in range(len(rows[0]))]
    text = "".join(delimiter.join(map(written, row)) + end for row in [headers, ["1"] * len(headers), *rows])
    dialect = {"delimiter": delimiter, "row_delimiter": end, "quote": quote, "escape": "\\" if backslash else quote}
    layout = {"header": True, "keep": SKIPPABLE, "encoding": encoding, "format": "csv"}
    table = read_in_blocks(folder, text.encode(encoding), size, **dialect, **layout)
    assert (table.headers, table.rejects) == (headers, [])
    assert table.rows[1:] == [[cell or None for cell in row] for row in rows]


@settings(max_examples=1000)
@given(messes.filter(bool), plain_dialects, st.integers(1, 4))
def test_the_quick_and_the_tolerant_reader_agree(text, dialect, width):
    def seen(grid):
        lengths = [width] * grid.frame.height if grid.lengths is None else grid.lengths.clip(upper_bound=width)
        return [
            (grid.faults[index], grid.text(index).rstrip("\r\n")) if index in grid.faults else (row, lengths[index])
            for index, row in enumerate(grid.frame.rows())
        ]

    assert seen(split_quickly(text.encode(), dialect, width)) == seen(split_tolerantly(text.encode(), dialect, width))


@settings(max_examples=1000)
@given(messes, messes, plain_dialects)
def test_a_cut_falls_between_rows_whatever_follows(text, following, dialect):
    data = (text + following).encode()
    end = whole_rows_end(text.encode(), dialect, len(text.encode()))
    records = list(grammar_of(dialect).records(data))
    assert end in [0, *(record.end for record in records)]
    assert list(grammar_of(dialect).records(data[:end])) == [record for record in records if record.end <= end]


@given(st.text('a|~\\"\né', max_size=30), st.integers(1, 5))
def test_translation_does_not_depend_on_where_chunks_end(text, size):
    dialect, data = Dialect(delimiter="||", row_delimiter="~~", escape="\\"), text.encode()
    chunks = [Chunk(data[start : start + size], 0) for start in range(0, len(data), size)]
    assert b"".join(chunk.data for chunk in dialect.plain_chunks(chunks)) == dialect.to_plain(data)


@settings(max_examples=40)
@given(messes, st.integers(5, 300), st.sampled_from(["", "Total,160,\n", "\nSource: books\n", "9,Wh"]))
def test_the_table_does_not_depend_on_where_blocks_are_cut(folder, mess, size, tail):
    text = "Title\nid,count,item\n" + ('a,2,"é\n€"\n' * 20 + mess + "\n") * 4 + tail
    whole = read(folder, text)
    assert read_in_blocks(folder, text, size) == whole


@settings(max_examples=300)
@given(
    st.one_of(
        st.binary(max_size=60),
        st.lists(st.sampled_from([*PIECES, *";\t|'#[{<", "Total", "2024", "sep=", "Note: "]), max_size=40).map("".join),
    ),
    st.sampled_from([b"", b"", b"", b"\xff\xfe", b"\x1f\x8b", b"PK\x03\x04"]),
    st.fixed_dictionaries(
        {},
        optional={
            "delimiter": st.sampled_from([",", " ", "a", '"', "=", "\\", "^]"]),
            "row_delimiter": st.sampled_from(["\n", "\r", "\r\n", ",", '"']),
            "quote": st.sampled_from(["", "'", "\\", "]"]),
            "escape": st.sampled_from(["", "\\", '"']),
            "header": st.booleans(),
            "skip_rows": st.integers(0, 2),
        },
    ),
)
def test_any_bytes_end_in_cells_or_a_refusal(folder, body, start, options):
    data = start + (body.encode() if isinstance(body, str) else body)
    with suppress(Refusal):
        table = read(folder, data, format="csv", **options)
        assert table.headers
        assert table.numbers == sorted(set(table.numbers))
        assert replace(table.options, **options) == table.options
