"""Findings and schemas as plain data, which `parse` reads back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

import msgspec

from ingest.findings import ColumnFindings, Findings, Question
from ingest.options import Options
from ingest.problems import Problem
from ingest.schema import Column, Edit, Schema
from ingest.sensitivity import Suggestion
from ingest.steps import Step
from ingest.types import NUMBERS


def describe(
    findings: Findings,
    given: Options | None = None,
    suggestions: Mapping[str, Suggestion] | None = None,
    steps: Sequence[Step] = (),
) -> dict[str, Any]:
    """Return the findings as a schema document.

    Settings beyond those `given` are repeated under `detected`, so that `parse` can tell which ones were edited.
    """
    options = _plain(findings.options.given())
    chosen = options if given is None else given.given()
    columns = {column.key: _column(column) for column in findings.schema.columns}
    for column in findings.schema.columns:
        columns[column.key] |= _found_in(column, findings.columns[column.key], (suggestions or {}).get(column.key))
    for question in findings.questions:
        # The preview's provisional reading would pass for an answer when the document is read back.
        columns.get(question.key, {}).get("spelling", {}).pop(question.kind, None)
    return {
        "format": findings.options.format,
        "options": {name: value for name, value in options.items() if name != "format"},
        "detected": {name: value for name, value in options.items() if name not in chosen},
        **_steps(steps),
        "rows": findings.rows,
        "bad_rows": findings.bad_rows,
        "skipped": findings.skipped,
        "tables": [{"sheet": each.sheet, "range": each.range, "rows": each.rows} for each in findings.outline.tables],
        "totals": [asdict(total) for total in findings.outline.totals if not total.may_be_note],
        "columns": list(columns.values()),
        "questions": [_question(question, columns) for question in findings.questions],
        "problems": [_problem(cause.first, cause.count) for cause in findings.causes],
        "notices": [_problem(notice.problem, notice.count) for notice in findings.notices],
    }


def describe_schema(schema: Schema, steps: Sequence[Step] = ()) -> dict[str, Any]:
    """Return a schema as a document that lists its columns, and the steps that lead to them."""
    return {**_steps(steps), "columns": [_column(column) for column in schema.columns]}


def _steps(steps: Sequence[Step]) -> dict[str, Any]:
    """Return the key `steps` only if there are any, since an empty list would remove a table's."""
    return {"steps": _plain(steps)} if steps else {}


def to_yaml(document: Mapping[str, Any]) -> str:
    """Return a document as YAML text, with its keys in their order."""
    import yaml

    # Unescaped, these would be read back as plain line breaks.
    readable = not any(mark in msgspec.json.encode(document).decode() for mark in "\x85\u2028\u2029")
    return yaml.safe_dump(dict(document), sort_keys=False, allow_unicode=readable)


def _column(column: Column) -> dict[str, Any]:
    unusual = {
        "key": column.key != column.header and column.key,
        "display_name": column.display_name != column.header and column.display_name,
        "primary_key": column.primary_key,
        "kind": column.kind,
        "masks": dict(column.masks),
        "drift": column.drift,
        "description": column.description,
        "spelling": _spelling(column),
    }
    return {
        "name": column.name,
        "header": column.header,
        "type": str(column.type),
        "nullable": column.nullable,
        "classification": column.classification,
        **({} if column.include else {"include": False}),
        **{name: value for name, value in unusual.items() if value},
        **(_rules(column) if column.rules else {}),
    }


def _found_in(column: Column, found: ColumnFindings, suggestion: Suggestion | None) -> dict[str, Any]:
    """Return what the check found in a column, with the suggested level and kind where a person has chosen none."""
    described: dict[str, Any] = {"nulls": found.nulls, "misfits": found.misfits}
    if found.remarks:
        described["remarks"] = [{"message": r.message, "examples": _plain(r.examples)} for r in found.remarks]
    if suggestion and "classification" not in column.declared:
        described |= {"classification": suggestion.level, "sensitive": suggestion.reason}
    if suggestion and suggestion.kind and "kind" not in column.declared:
        described["kind"] = suggestion.kind
    return described


def _rules(column: Column) -> dict[str, Any]:
    """Return a column's rules. Whole numbers go without quotes, where every JSON reader keeps their digits."""

    def shown(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(map(shown, value))
        is_whole = column.type.name in NUMBERS and re.fullmatch(r"0|-?[1-9][0-9]{0,14}", value)
        return int(value) if is_whole else value

    rules = {n: shown(value) if n in ("allowed", "min", "max") else value for n, value in column.rules.given().items()}
    return rules | ({"warn": list(column.rules.warn)} if column.rules.warn else {})


def _spelling(column: Column) -> dict[str, Any]:
    """Return the part of a column's spelling that a person can set. The rest is found afresh in each file."""
    mark = column.spelling.fraction_mark if column.type.name in NUMBERS else ""
    spelling = _plain(column.spelling) | {"decimal_mark": mark}
    return {each.name: spelling[each.name] for each in fields(Edit) if spelling.get(each.name)}


def _question(question: Question, columns: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """Return a question about a row with each answer's setting, or one about a column with its provisional type."""
    described: dict[str, Any] = _plain(question)
    if question.row is not None:
        return described
    del described["row"], described["sheet"]
    answers = [{"choice": answer.choice, "meaning": answer.meaning} for answer in question.answers]
    assumed = {"assumed_type": columns[question.key]["type"]} if question.key in columns else {}
    return described | {"answers": answers} | assumed


def _problem(problem: Problem, count: int) -> dict[str, Any]:
    return {name: value for name, value in _plain(problem).items() if value not in (None, "")} | {"count": count}


def _plain(value: object) -> Any:
    """Return a value as plain lists and dicts.

    It goes through JSON, because `to_builtins` leaves tuples as they are.
    """
    return msgspec.json.decode(msgspec.json.encode(value))
