"""What other pages show of uploads."""

import json
from typing import Any

from django import template
from django.template import RequestContext

from scrydon.tables.models import Table
from scrydon.uploads.models import Draft

register = template.Library()


@register.inclusion_tag("uploads/kept_files.html", takes_context=True)
def kept_files(context: RequestContext, table: Table | None = None) -> dict[str, Any]:
    """Offer to make another table from each file that the person has just loaded, into `table` or in their team."""
    request: Any = context.request
    drafts = Draft.objects.of(request.user).with_kept_file().light()
    drafts = drafts.filter(change__table=table) if table else drafts.filter(team=request.team)
    return {"drafts": drafts, "request": request}


@register.simple_tag
def as_json(**values: object) -> str:
    """Return the values as JSON, for `hx-vals`. The template escapes it like any other text."""
    return json.dumps(values)
