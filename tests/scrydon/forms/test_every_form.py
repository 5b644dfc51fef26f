"""Every form in the templates follows the rule in `scrydon.forms`, or is listed here with its reason not to."""

import re

import pytest
from django.conf import settings

TEMPLATES = settings.TEMPLATES[0]["DIRS"][0]
FORM = re.compile(r"<form\b.*?</form>|<button\b[^>]*hx-post", re.S)
INCLUDE = re.compile(r'{% include "([^"]+)"[^%]*%}')
ADDRESS = re.compile(r"""(?:action|hx-post)="{% url '([^']+)'""")

NOTHING_TO_GO_STALE = {
    # These make something new.
    "accounts/door.html",
    "accounts/tokens.html",
    "accounts:team",
    "api:links",
    "collecting:table",
    "publishing/table.html",
    "reviews/kinds/levels.html",
    "reviews:start_review",
    "reviews:thread",
    "tables/new.html",
    "uploads:another",
    "uploads:sample",
    # These only read.
    "erasure:export",
    "erasure:page",
    "queries:run",
    # These ask for one outcome, whatever the state was.
    "accounts:revoke_token",
    "accounts:sign_out",
    "accounts:switch_team",
    "accounts:withdraw_invitation",
    "api:revoke_link",
    "collecting:revoke",
    "erasure:lift_block",
    "reviews:remove_level_rule",
    "tables:archive",
    "tables:unarchive",
}
OWN_CHECK = {
    "accounts/account.html": 'name="form" value="password"',  # It asks for the current password.
    "collecting/file/send.html": "{{ form }}",  # It has the draft's revision.
    "retention:table": 'name="fingerprint"',
    "erasure:erase": 'name="fingerprint"',
    "reviews/kinds/suggested.html": "each.id",  # It names the column and the kind, and must still be suggested.
    "reviews:decide": 'name="fingerprint"',
    "reviews:together": "change.fingerprint",
    "reviews:sign_off": 'id="sign-off-form"',  # Each item adds its `{% shown %}` to the form with this id.
    "tables/delete_rows.html": 'name="shown_version"',
    "tables:forget_source": "source.id",  # It changes with all that is remembered of the source.
    "tables/mend.html": 'name="cell"',  # Each box names its row and the value that was shown.
}
SAFE_TO_REPEAT = {
    "erasure:export",
    "erasure:page",
    "queries:run",
    "reviews:decide_item",  # It sets values, and is sent again until it gets through.
}
OF_THE_CURRENT_TEAM = "accounts:(?:team|policies)|reviews:(?:governance|data|levels|audit|start_review)|uploads:sample"
WITHOUT_TEAM = re.compile(rf"{{% url '({OF_THE_CURRENT_TEAM})' %}}(?!\?team=|{{% querystring team=)")


def with_includes(text):
    return INCLUDE.sub(lambda found: with_includes((TEMPLATES / found[1]).read_text()), text)


def posted_forms():
    """Yield each form's name, which is its URL's or else its template's, and its text."""
    for path in sorted(TEMPLATES.rglob("*.html")):
        template, text = path.relative_to(TEMPLATES).as_posix(), path.read_text()
        if template.startswith("uploads/draft"):
            continue  # A draft's controls go through its outbox, and have tests of their own.
        for found in FORM.finditer(text):
            form = found[0] if found[0].startswith("<form") else text  # A lone button takes inputs from around it.
            tag = found[0].partition(">")[0] if found[0].startswith("<form") else text[found.start() :]
            if re.search(r'method="post"|hx-post', tag, re.I):
                address = ADDRESS.search(tag)
                name = address[1] if address else template
                yield pytest.param(name, with_includes(form), id=name)


FORMS = list(posted_forms())


@pytest.mark.parametrize(("name", "form"), FORMS)
def test_a_form_works_once_and_says_what_it_showed(name, form):
    assert "{% once %}" in form or name in SAFE_TO_REPEAT
    assert "{% shown " in form or name in NOTHING_TO_GO_STALE or (name in OWN_CHECK and OWN_CHECK[name] in form)


def test_each_exception_names_a_form_that_exists():
    assert {*NOTHING_TO_GO_STALE, *OWN_CHECK, *SAFE_TO_REPEAT} <= {form.id for form in FORMS}


def test_a_link_to_a_page_of_the_current_team_names_the_team():
    unnamed = {path.name: WITHOUT_TEAM.findall(path.read_text()) for path in TEMPLATES.rglob("*.html")}
    assert {template: names for template, names in unnamed.items() if names} == {}
