"""The audit log reads as sentences, whatever was recorded."""

import ast
import re
from pathlib import Path

import scrydon
from scrydon import audit
from scrydon.audit.models import AUTOMATIC
from scrydon.reviews.log import KINDS
from scrydon.reviews.log_sentences import SENTENCES

CODE = re.compile(r"[a-z_]+\.[a-z_]+")
PUT_TOGETHER = {
    "f'change.{status}'": ["change.returned", "change.rejected", "change.withdrawn", "change.void"],
    "f'link.file_{outcome}'": ["link.file_returned", "link.file_rejected"],
}


def actions_in_the_code():
    """Find what is passed to any parameter named `action`, or kept in a variable named for actions."""
    paths = (path for path in Path(scrydon.__file__).parent.rglob("*.py") if "migrations" not in path.parts)
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    takers = {
        (node.name, names.index("action"))
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        and "action" in (names := [each.arg for each in node.args.args if each.arg != "self"])
    }
    given = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "action"]
    for node in nodes:
        if isinstance(node, ast.Call):
            called = getattr(node.func, "attr", getattr(node.func, "id", ""))
            given += [each for place, each in enumerate(node.args) if (called, place) in takers]
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            given += [node.value] if getattr(target, "id", "") in ("action", "_ACTIONS") else []
    for each in (part for value in given for part in ast.walk(value)):
        if isinstance(each, ast.JoinedStr):
            yield from PUT_TOGETHER[ast.unparse(each)]
        elif isinstance(each, ast.Constant) and CODE.fullmatch(str(each.value)) and not each.value.endswith("_"):
            yield each.value


def test_every_action_that_the_code_records_has_a_sentence_and_a_filter():
    actions = set(actions_in_the_code())
    assert sorted(actions - SENTENCES.keys()) == []
    assert sorted({*SENTENCES, *AUTOMATIC} - actions) == []
    patterns = "|".join([*(pattern for _, pattern in KINDS.values() if pattern), "read_in_clear$"])
    assert [action for action in actions if not re.search(patterns, action)] == []


def test_the_page_has_sentences_and_no_codes_and_its_filters_ignore_case(team, make_member, client_of):
    person = make_member("Åse", team, "admin")
    audit.record(action="upload.started", actor=person, team=team, subject="Lønn (Été) {x}.csv")
    audit.record(action="table.archived", actor=None, team=team, subject="orders")
    client = client_of(person)

    def told(**wanted):
        return [line.sentence for line in client.get("/governance/audit/", wanted).context["lines"]]

    assert told(person="åSE", subject="LØNN (éTÉ") == ["Åse began to upload Lønn (Été) {x}.csv."]
    assert told(person="(OPERATOR)") == told(person="the operator") == ["The operator archived orders."]
    assert told(person="Ås") == told(subject=".*") == []
    page = client.get("/governance/audit/").text
    assert "The operator archived orders." in page
    assert "table.archived" not in page
