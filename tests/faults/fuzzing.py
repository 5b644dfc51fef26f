"""Mutates the files in tests/cases and reads them: `python -m tests.faults.fuzzing FIRST_SEED COUNT`.

Every input must end in a table or a refusal. One that does not is kept, and printed with its seed and settings.
"""

import bz2
import faulthandler
import gzip
import io
import lzma
import random
import re
import sys
import tarfile
import tempfile
import traceback
import zipfile
from collections import Counter
from pathlib import Path

import cramjam

from ingest import documents, parts
from ingest.input_file import InputFile
from ingest.options import SETTINGS, Options
from ingest.pipeline import run_without_table
from ingest.problems import Refusal
from ingest.recipe import Choices

SECONDS_EACH = 20
CASES = sorted(
    path
    for path in (Path(__file__).parents[1] / "cases").iterdir()
    if not path.name.endswith(".expected.json") and path.stat().st_size < 30_000
)
MARKS = [*"\"'\\,;|\t \n\r\0{}[]:<>&/#=%$.-+eE()*?^", "\r\n", '""', "//", "/*", "*/", "]]>", "<![CDATA[", "\ufeff"]
VALUES = [
    *["", "0", "-0", "007", "1e999", "1E-400", "9" * 19, "9" * 39, "0." + "1" * 40, "1,234", "1.234,5", "1 2", "(1)"],
    *["5-", "−5", "$", "€1", "12%", "NaN", "-Infinity", "null", "true", "١٢٣", "６", "²", "İ", "ß", "\u2028", "\u00a0"],
    *["0000-00-00", "0000-01-01", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00+23:59", "2023-02-29", "31/12/99"],
    *["24:00", "23:59:60", "12:00 AM", "1 Sept 2024", "2024-01-01T00:00:00.1234567891Z", "{}", "[]", "[{}]", "[[]]"],
    *['"\\ud800"', '"\\u0000"', "&#0;", "&e;", "<a/>", "sep=", "Total", "^.*$", "*", "x" * 300, "row", "text", "value"],
]
FORMAT_PIECES = [
    *(f"%{letter}" for letter in "YymdeHIMSfpzZbBjaAUsFTDc%QE-.:+#"),
    *["%.f", "%.3f", "%:z", "%-d", "YYYY", "YY", "MM", "MMM", "DD", "D", "HH", "hh", "mm", "ss", "SSS", "Z", "A"],
    *["2006", "01", "02", "15", "04", "05", "Jan", "-0700", ".000", "PM", "T", "%", "'", "[", "(", "\\", "é", "\0"],
]
ENCODINGS = ["utf-8", "utf-16", "utf-32", "cp1252", "cp932", "utf-7", "idna", "hex", "unicode_escape", "undefined"]
TYPES = [
    *["BOOLEAN", "SMALLINT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(38,38)", "DECIMAL(1,0)", "DECIMAL(38,0)", "DATE"],
    *["TIME", "DATETIME", "TIMESTAMP", "JSON", "ARRAY", "OBJECT", "VARCHAR(1)", "BINARY"],
]


def mutated(data, chance):
    for _ in range(chance.choice([0, 1, 1, 2, 3, 8])):
        start = chance.randint(0, len(data))
        end = min(start + chance.choice([0, 1, 2, 10, 100]), len(data))
        words = list(re.finditer(rb"[\w.:/-]+", data))
        match chance.randrange(8):
            case 0:
                data = data[:start] + data[end:] * chance.randrange(2)
            case 1:
                data = data[:start] + data[start:end] * chance.choice([2, 50, 2000]) + data[end:]
            case 2:
                data = data[:start] + chance.randbytes(end - start) + data[end:]
            case 3:
                data = data[:start] + chance.choice(MARKS).encode() * chance.choice([1, 1, 2, 5000]) + data[start:]
            case 4:
                lines = data.splitlines(keepends=True)
                data = b"".join(chance.choices(lines, k=len(lines)))
            case _ if words:
                word, value = chance.choice(words), chance.choice(VALUES).encode()
                data = data[: word.start()] + value + data[word.end() :]
    return data[:300_000]


def mutated_inside(data, chance):
    """A checksum would refuse a packed file before any parser saw it."""
    try:
        if data.startswith(b"\x1f\x8b"):
            return gzip.compress(mutated(gzip.decompress(data)[:300_000], chance), mtime=0)
        out = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
            for name in old.namelist():
                matters = re.search("sheet|styles|workbook|content|csv", name) and chance.random() < 0.4
                new.writestr(name, mutated(old.read(name), chance) if matters else old.read(name))
        return out.getvalue()
    except (zipfile.BadZipFile, OSError, EOFError, RuntimeError):
        return mutated(data, chance)


def tarred(data):
    out, info = io.BytesIO(), tarfile.TarInfo("data")
    info.size = len(data)
    with tarfile.open(fileobj=out, mode="w") as archive:
        archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def packed(data, chance):
    """Put the data in one or two packings, each of which may be damaged in turn."""
    packings = [tarred, bz2.compress, lambda data: lzma.compress(data, preset=0), cramjam.zstd.compress]
    for pack in chance.choices(packings, k=chance.randint(1, 2)):
        data = bytes(pack(data))
        data = mutated(data, chance) if chance.random() < 0.4 else data
    return data


def date_format(chance):
    return chance.choice("/-. :").join(chance.choices(FORMAT_PIECES, k=chance.randint(1, 6)))


def setting(name, words, chance):
    about = SETTINGS[name]
    if about.choices:
        return chance.choice(about.choices)
    if about.kind in ("switch", "number"):
        return chance.choice([True, False] if about.kind == "switch" else [1, 2, 3, 10**6, 10**30])
    if name == "breaks":
        return ",".join(map(str, chance.choices([0, 1, 2, 5, 12, 40, 999_999], k=chance.randint(1, 4))))
    if name == "date_formats":
        return date_format(chance)
    pool = ENCODINGS if name == "encoding" else MARKS if about.kind == "characters" else words
    return chance.choice(chance.choice([pool, pool, pool, MARKS, VALUES]))


def declared(words, chance):
    column = {"name": "declared", "header": chance.choice(words[:3]), "type": chance.choice(TYPES)}
    if "TIME" in column["type"] or column["type"] == "DATE":
        column["format"] = date_format(chance) if chance.randrange(2) else None
    return {"columns": [column | {"primary_key": chance.random() < 0.3}]}


def make(seed, folder):
    chance = random.Random(seed)
    case = chance.choice(CASES)
    data = mutated_inside(case.read_bytes(), chance)
    path = folder / f"{seed}{''.join(case.suffixes)}"
    path.write_bytes(packed(data, chance) if chance.random() < 0.1 else data)
    words = re.findall(r"\w[\w ]*", data[:500].decode(errors="ignore")) or ["a"]
    names = chance.choices([*SETTINGS, *["date_formats"] * 4], k=chance.choice([0, 0, 1, 2, 4]))
    settings = {name: setting(name, words, chance) for name in names}
    return path, settings, declared(words, chance) if chance.random() < 0.25 else None, chance.random() < 0.6


def read(path, settings, document, keep_rows):
    try:
        document = document and documents.parse(documents.to_yaml(document))
        choices = Choices(options=Options(**settings))
        with run_without_table([InputFile.at(path)], choices, document, keep_rows=keep_rows) as (result, folder):
            findings = result.findings
            if keep_rows and not findings.questions:
                assert parts.read_rows(folder, findings).collect().height == findings.rows
                assert parts.read_bad_rows(folder, findings).collect().height == findings.bad_rows
    except Refusal:
        return "refused"
    return "read"


def main(first, count):
    folder, ends = Path(tempfile.mkdtemp(prefix="scrydon-fuzzing-")), Counter()
    for seed in range(first, first + count):
        path, *how = make(seed, folder)
        faulthandler.dump_traceback_later(SECONDS_EACH, exit=True)
        try:
            ends[read(path, *how)] += 1
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # noqa: BLE001 (A panic in Rust is no Exception.)
            ends["failed"] += 1
            print(f"Seed {seed}: {path} {how!r}\n{traceback.format_exc()}", flush=True)
        else:
            path.unlink()
    faulthandler.cancel_dump_traceback_later()
    print(", ".join(f"{count} {end}" for end, count in sorted(ends.items())))
    if ends["failed"]:
        raise SystemExit(1)
    folder.rmdir()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
