"""Made-up files for the fuzzer: reports with stacked and side-by-side tables, in every form that can hold them."""

import csv
import io
import json
import zipfile
from html import escape
from itertools import zip_longest

import fastavro
import polars as pl

from ingest import exports

HEADERS = [
    "id",
    "Name",
    "Region",
    "Amount",
    "Date",
    "2024",
    "2025",
    "Jan",
    "Feb",
    "Q1",
    "Total",
    "kg",
    "名前",
    "",
    "id",
]
KINDS = [
    lambda chance: str(chance.randint(0, 500)),
    lambda chance: str(chance.randint(0, 500)),
    lambda chance: f"{chance.uniform(-9, 2000):,.2f}",
    lambda chance: f"{chance.randint(1, 28):02}/{chance.randint(1, 12):02}/2026",
    lambda chance: chance.choice(["North", "north ", "South", "New York", "東京", "é", "", "a|b", "x, y; z"]),
    lambda chance: chance.choice(['{"a": 1}', '{"a": {"b": [2]}}', "[1, 2]", '[{"k": "v"}]', ""]),
]
NOTES = ["Report 2026", "Source: a survey", "* provisional", "Table 2", "(3 rows)", "Page 1 of 2", "North", "in EUR"]


def table(chance):
    """Return one table's rows, perhaps with a title, more header rows, sections, totals and notes."""
    kinds = chance.choices(KINDS, k=chance.randint(1, 6))
    header, maybe = chance.sample(HEADERS, len(kinds)), lambda rows: rows if chance.random() < 0.3 else []

    def total(label, rows):
        sums = [str(sum(map(int, cells))) if all(map(str.isdigit, cells)) else "" for cells in zip(*rows, strict=True)]
        return [label, *sums[1:]]

    rows, data = [*maybe([[chance.choice(NOTES)], []]), *maybe([chance.choices([*HEADERS, ""], k=len(kinds))])], []
    rows.append(header)
    for _ in range(chance.choice([1, 1, 2, 3])):
        group = [[kind(chance) for kind in kinds] for _ in range(chance.choice([0, 1, 3, 3, 12]))]
        rows += [*maybe([[chance.choice(NOTES)]]), *group, *maybe([total(chance.choice(["Subtotal", ""]), group)])]
        rows, data = rows + maybe(maybe([[], header])), data + group
    return rows + maybe([total("Total", data)]) + maybe([[], [chance.choice(NOTES)]])


def squared(rows):
    width = max(map(len, rows), default=0)
    return [[*row, *[""] * (width - len(row))] for row in rows]


def report(chance):
    """Return a grid of one or more tables, each below or beside those before it."""
    rows = table(chance)
    for _ in range(chance.choice([0, 0, 1, 1, 3])):
        other, gap = table(chance), chance.randint(0, 2)
        if chance.random() < 0.5:
            rows = [*rows, *[[]] * gap, *other]
        else:
            left = squared(rows + [[]] * (len(other) - len(rows)))
            rows = [[*one, *[""] * gap, *two] for one, two in zip_longest(left, other, fillvalue=[])]
    return squared(rows)


def delimited(rows, chance):
    out = io.StringIO()
    csv.writer(out, delimiter=chance.choice(",,;\t|")).writerows(rows)
    return out.getvalue().encode(chance.choice(["utf-8", "utf-8", "utf-16"]))


def lined_up(rows, chance):
    widths = [max(map(len, cells)) or 1 for cells in zip(*rows, strict=True)]
    aligns = chance.choices([str.ljust, str.rjust], k=len(widths))
    return [[align(*each) for align, *each in zip(aligns, row, widths, strict=True)] for row in rows], widths


def fixed_width(rows, chance):
    (rows, widths), gap = lined_up(rows, chance), " " * chance.randint(1, 3)
    lines = [gap.join(row).rstrip() for row in rows]
    lines[1:1] = [gap.join("-" * width for width in widths)] * chance.randrange(2)
    return "\n".join(lines).encode()


def drawn(rows, chance):
    """Draw the grid as a database's shell or Markdown does."""
    (rows, widths), (bar, dash, cross) = lined_up(rows, chance), chance.choice(["|-+", "|-|", "│─┼", "║═╬"])
    edge, corner = chance.choice([(bar, cross), ("", "")])
    rule = corner + cross.join(dash * (width + 2) for width in widths) + corner
    first, *others = (f"{edge} {f' {bar} '.join(row)} {edge}" for row in rows)
    frame = [rule] * chance.randrange(2)
    return "\n".join([*frame, first, rule, *others, *frame]).encode()


def marked_up(rows, row_tag, cell):
    return "".join(f"<{row_tag}>{''.join(cell(escape(each)) for each in row)}</{row_tag}>\n" for row in rows)


def html(rows, chance):
    spans = [*[""] * 20, " colspan=2", " rowspan=3", ' x:num="1.5"', ' style="display:none"']
    return (
        f"<html><table>{marked_up(rows, 'tr', lambda text: f'<td{chance.choice(spans)}>{text}</td>')}</table>".encode()
    )


def web_archive(rows, chance):
    start = b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n--B\nContent-Type: text/html\n\n'
    return start + html(rows, chance) + b"\n--B--\n"


def xml_2003(rows, chance):
    def cell(text):
        more = chance.choice(
            [*[""] * 20, ' ss:MergeAcross="1"', ' ss:MergeDown="2"', ' ss:Formula="=SUM(R[-2]C:R[-1]C)"']
        )
        return f'<Cell{more}><Data ss:Type="{"Number" if text.isdigit() else "String"}">{text}</Data></Cell>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = f'<Worksheet ss:Name="S"><Table>{marked_up(rows, "Row", cell)}</Table></Worksheet>'
    return f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'.encode()


def xlsx(rows, chance):
    typed = [[int(each) if each.isdigit() else each or None for each in row] for row in rows]
    return exports.workbook({f"Sheet {number}": typed for number in range(chance.choice([1, 1, 3]))})


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def ods(rows, chance):
    def cell(text):
        kind = f'"float" office:value="{text}"' if text.isdigit() else '"string"'
        more = chance.choice([*[""] * 20, ' table:number-columns-repeated="2"', ' table:number-rows-spanned="2"'])
        return f"<table:table-cell{more} office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"

    sheet = f'<table:table table:name="S">{marked_up(rows, "table:table-row", cell)}</table:table>'
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    content = f"<office:document-content>{body}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})


def archive(rows, chance):
    return zipped({f"{name}.csv": delimited(rows, chance) for name in "ab"})


def records(rows):
    return [{f"c{place}": each or None for place, each in enumerate(row)} for row in rows]


def json_document(rows, chance):
    """Write records, a grid, columns or records by key, with values that may be nested or wrapped."""

    def value(text):
        wrapped = [{"$numberLong": text}, {"$date": text}, f"/Date({text})/", {"N": text}, *[text] * 9]
        return json.loads(text) if text[:1] in ("[", "{") else chance.choice(wrapped) if text.isdigit() else text

    grid = [list(map(value, row)) for row in rows]
    shapes = [records(grid), grid, {"columns": rows[0], "data": grid[1:]}, dict(enumerate(records(grid)))]
    return json.dumps(chance.choice([*shapes, dict(enumerate(zip(*grid, strict=True)))])).encode()


def xml(rows, chance):
    def cell(text):
        tag = chance.choice("aabc")
        return chance.choice([f"<{tag}>{text}</{tag}>", f'<{tag} name="{text}"><d>{text}</d></{tag}>'])

    return f"<rows>{marked_up(rows, 'row', cell)}</rows>".encode()


def parquet(rows, chance):
    frame, out = pl.DataFrame(records(rows), dict.fromkeys(records(rows)[0], pl.String)), io.BytesIO()
    typed = [pl.all(), pl.struct(pl.all()), pl.concat_list(pl.all()), pl.all().cast(pl.Int64, strict=False)]
    frame.select(chance.choice(typed)).write_parquet(out, compression="uncompressed")
    return out.getvalue()


def parquet_variant(rows, chance):
    """Write Parquet's VARIANT, here an object whose one member is a list of a short text and a number."""
    value = b"\x02\x01\0\0\x0a" + b"\x03\x02\0\x03\x05\x09ab\x0c\x07"
    values = [bytes(byte if chance.random() < 0.99 else chance.randrange(256) for byte in value) for _ in rows[:3]]
    out = io.BytesIO()
    pl.DataFrame({"v": [{"metadata": b"\x01\x01\0\x01k", "value": each} for each in values]}).write_parquet(out)
    return out.getvalue()


def avro(rows, chance):
    fields, out = [{"name": name, "type": ["null", "string"]} for name in records(rows)[0]], io.BytesIO()
    schema = {"type": "record", "name": "Row", "fields": fields}
    fastavro.writer(out, schema, records(rows), chance.choice(["null", "null", "deflate"]), sync_marker=bytes(16))
    return out.getvalue()


WRITERS = {
    "csv": [(delimited, "csv"), (archive, "zip")],
    "text": [(fixed_width, "txt"), (drawn, "txt")],
    "json": [(json_document, "json")],
    "xml": [(xml, "xml")],
    "excel": [(xlsx, "xlsx"), (ods, "ods"), (html, "xls"), (web_archive, "xls"), (xml_2003, "xls")],
    "parquet": [(parquet, "parquet"), (parquet_variant, "parquet")],
    "avro": [(avro, "avro")],
}
"""For each of `FORMATS`, its writers with their extensions. The fuzzer does not start while a format has none."""
