"""Reads mutated and made-up files: `python -m tests.faults.fuzzing FIRST_SEED COUNT`.

A file that can be read is read again with steps and with a rule, and its bad rows are fixed. Each attempt must end in
a table or a refusal. The file of one that does not is kept, and printed with its seed and all that was chosen.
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
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cramjam

from ingest import documents, parts
from ingest.bad_cells import BadRows
from ingest.documents.parsing import parse_rules
from ingest.exports.bad_rows import stream_bad_rows
from ingest.fixes import merged
from ingest.input_file import InputFile
from ingest.options import FORMATS, SETTINGS, Options
from ingest.pipeline import mending, run_without_table
from ingest.problems import Refusal
from ingest.recipe import Choices
from ingest.rules import RULES
from ingest.schema import Edit
from ingest.steps import STEPS
from ingest.types import ColumnType
from tests.faults import fuzzing_choices, fuzzing_files

SECONDS_EACH = 20
WRITERS = [writer for name in FORMATS for writer in fuzzing_files.WRITERS[name]]
TO_REACH = [*FORMATS, "another table", *(kind.__name__ for kind in (*STEPS, *RULES, *fuzzing_choices.FIXES))]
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
    if name == "range":
        return f"{chance.choice('AABE')}{chance.randint(1, 6)}:{chance.choice('BEZ')}{chance.choice(['', 9, 10**6])}"
    if name in ("keep_rows", "leave_out_rows"):
        return [f"{chance.randint(1, 9)}{chance.choice(['', '-12'])}"]
    if name == "date_formats":
        return date_format(chance)
    pool = ENCODINGS if name == "encoding" else MARKS if about.kind == "characters" else words
    return chance.choice(chance.choice([pool, pool, pool, MARKS, VALUES]))


def declared(words, chance):
    column = {"name": "declared", "header": chance.choice(words[:3]), "type": chance.choice(TYPES)}
    if "TIME" in column["type"] or column["type"] == "DATE":
        column["format"] = date_format(chance) if chance.randrange(2) else None
    return {"columns": [column | {"primary_key": chance.random() < 0.3}]}


def made_file(seed, folder, chance):
    """Write a mutated case, or for every other seed a made-up report, which the writers take in turn."""
    if seed % 2:
        write, extension = WRITERS[seed // 2 % len(WRITERS)]
        data, suffix = write(fuzzing_files.report(chance), chance), f".{extension}"
        data = mutated_inside(data, chance) if chance.random() < 0.5 else data
    else:
        case = chance.choice(CASES)
        data, suffix = mutated_inside(case.read_bytes(), chance), "".join(case.suffixes)
    path = folder / f"{seed}{suffix}"
    path.write_bytes(packed(data, chance) if chance.random() < 0.1 else data)
    return path, re.findall(r"\w[\w ]*", data[:500].decode(errors="ignore")) or ["a"]


class Trial:
    """One seed's file, taken as far as it goes. `chosen` says how, and `reached` counts what it got through."""

    def __init__(self, seed, folder, reached):
        self.seed, self.chance, self.reached, self.chosen = seed, random.Random(seed), reached, {}
        self.path, self.words = made_file(seed, folder, self.chance)

    def run(self):
        chance, words = self.chance, self.words
        names = chance.choices(
            [*SETTINGS, *["date_formats", "range", "breaks"] * 3], k=chance.choice([0, 0, 0, 1, 2, 4])
        )
        self.chosen["settings"] = {name: setting(name, words, chance) for name in names}
        self.chosen["document"] = document = declared(words, chance) if chance.random() < 0.15 else None
        document = document and documents.parse(documents.to_yaml(document))
        choices = Choices(options=Options(**self.chosen["settings"]))
        findings = self.read(choices, document, keep_rows=chance.random() < 0.6, suggest=chance.random() < 0.2)
        self.reached[findings.options.format] += 1
        for other in findings.outline.tables[1:3]:  # The tables below or beside the first.
            self.chosen["table"] = place = {"sheet": other.sheet or None, "range": other.range or None}
            with suppress(Refusal):
                self.read(replace(choices, options=replace(choices.options, **place)))
                self.reached["another table"] += 1
        if findings.schema.included:
            self.cells = [each for found in findings.columns.values() for each in found.values] or words
            for kinds, attempt in ((STEPS, self.with_steps), (RULES, self.with_rules)):
                # The kinds take turns. One that has yet to get through is tried each time, so a short run has them all.
                turn = kinds[self.seed // 2 % len(kinds)]
                for kind in (each for each in kinds if each is turn or not self.reached[each.__name__]):
                    self.chance = random.Random(f"{self.seed} {kind.__name__}")
                    with suppress(Refusal):
                        attempt(kind, choices, findings.schema.included)

    def with_steps(self, kind, choices, columns):
        kinds = [kind, *self.chance.choices(STEPS, k=self.chance.choice([0, 0, 1, 2]))]
        headers = [column.key for column in columns]
        self.chosen["steps"] = steps = [fuzzing_choices.step(kind, headers, self.cells, self.chance) for kind in kinds]
        self.read(replace(choices, steps=documents.parse_steps(steps)))
        self.reached.update(kind.__name__ for kind in kinds)

    def with_rules(self, kind, choices, columns):
        column, names = self.chance.choice(columns), [each.name for each in columns]
        rules = fuzzing_choices.rules(kind, names, self.cells, self.chance)
        more = Edit(type=ColumnType.parse(self.chance.choice(TYPES))) if self.chance.random() < 0.3 else Edit()
        self.chosen["rules"] = column.key, rules, more.type
        self.read(replace(choices, edits={column.key: parse_rules(rules) | more}))
        self.reached[kind.__name__] += 1

    def read(self, choices, document=None, keep_rows=True, suggest=False):
        files = [InputFile.at(self.path)]
        with run_without_table(files, choices, document, keep_rows=keep_rows, suggest=suggest) as (result, folder):
            if keep_rows and not result.findings.questions:
                assert_adds_up(folder, result.findings)
                if result.findings.bad_rows:
                    b"".join(stream_bad_rows(folder, result.findings))
                    self.mend(result, folder)
            return result.findings

    def mend(self, result, folder):
        def text():
            return self.chance.choice(self.chance.choice([VALUES, self.words, ["1", "2026-01-01", None]]))

        bad_rows, basis = BadRows(folder, result.findings), mending.basis_of(result.recipe, result.findings)
        made = [(self.chance.choice(fuzzing_choices.FIXES), row) for row in bad_rows.page(0, 5)]
        kinds = {
            replace(fix, basis=basis): kind for kind, row in made for fix in kind(row, bad_rows, text, self.chance)
        }
        self.chosen["fixes"] = fixes = merged((), kinds)
        mended = mending.mend(folder, result.findings, result.recipe, fixes, None)
        assert_adds_up(folder, mended)
        assert mended.rows + mended.bad_rows + mended.left_out == result.findings.rows + result.findings.bad_rows
        self.reached.update({kinds[fix].__name__ for fix in fixes if fix not in mended.unapplied_fixes})


def assert_adds_up(folder, findings):
    assert parts.read_rows(folder, findings).collect().height == findings.rows
    assert parts.read_bad_rows(folder, findings).collect().height == findings.bad_rows


def main(first, count, spare=0):
    """Try so many seeds, and up to `spare` more while a format, step, rule or fix has not got through once."""
    folder, ends, reached = Path(tempfile.mkdtemp(prefix="scrydon-fuzzing-")), Counter(), Counter()
    for seed in range(first, first + count + spare):
        if seed >= first + count and all(reached[name] for name in TO_REACH):
            break
        trial = Trial(seed, folder, reached)
        faulthandler.dump_traceback_later(SECONDS_EACH, exit=True)
        try:
            trial.run()
            ends["read"] += 1
        except Refusal:
            ends["refused"] += 1
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # noqa: BLE001 (A panic in Rust is no Exception.)
            ends["failed"] += 1
            print(f"Seed {seed}: {trial.path} {trial.chosen!r}\n{traceback.format_exc()}", flush=True)
            continue
        trial.path.unlink()
    faulthandler.cancel_dump_traceback_later()
    print(", ".join(f"{count} {end}" for end, count in sorted(ends.items())))
    print("Not reached:", ", ".join(name for name in TO_REACH if not reached[name]) or "nothing")
    if ends["failed"]:
        raise SystemExit(1)
    folder.rmdir()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
