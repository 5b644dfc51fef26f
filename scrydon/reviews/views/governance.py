"""The team's governance page, and its periodic reviews."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import reswap, retarget

from ingest.exports import FORMATS
from ingest.problems import Problem, Refusal, counted
from ingest.schema import LEVELS
from scrydon.accounts.middleware import TeamRequest
from scrydon.forms.repeats import status_of
from scrydon.forms.stale import require_all_as_shown, require_as_shown
from scrydon.reviews import overview, periodic, record
from scrydon.reviews.forms import ItemForm, SignOffForm
from scrydon.reviews.models import Review
from scrydon.reviews.paging import paged
from scrydon.tables.views.downloads import attachment

TABLES, SHORT_LIST, ITEMS = 20, 10, 50


@require_GET
def page(request: TeamRequest) -> HttpResponse:
    """Show the team's figures, its sensitive columns and its reviews."""
    team, search = request.team, request.GET.get("q", "").replace("\0", "").strip()[:128]
    seen = overview.Overview(reader=request.user, team=team)
    page_of = partial(paged, request, team=team.slug)
    tables = page_of(seen.sensitive_tables(search), TABLES, anchor="#sensitive")
    signed = team.reviews.signed().select_related("signed_by")
    context = {
        "figures": overview.figures(team),
        "levels": LEVELS,
        "search": search,
        "tables": tables,
        "sensitive": seen.groups(list(tables.page)),
        "dismissed": page_of(seen.dismissed(), SHORT_LIST, "dismissed", "#dismissed"),
        "unowned": page_of(overview.unowned(team), SHORT_LIST, "unowned", "#unowned"),
        "signed": page_of(signed, SHORT_LIST, "signed", "#signed"),
        "last": signed.first(),
        "open": team.reviews.filter(signed_at=None).first(),
        "today": timezone.localdate(),
    }
    return render(request, "reviews/governance.html", context)


@require_POST
def start(request: TeamRequest) -> HttpResponse:
    """Start a periodic review, or go to the one that is open."""
    return redirect(periodic.start(actor=request.user, team=request.team))


@require_GET
def review(request: TeamRequest, review_id: UUID) -> HttpResponse:
    """Show an open review's agenda, or the record of one that is signed off."""
    return _page(request, _review(request, review_id))


@require_POST
def decide(request: TeamRequest, review_id: UUID, item_id: int) -> HttpResponse:
    """Save one item. The answer is the word "Saved", or the item's whole form if that has more to show."""
    review = _review(request, review_id)
    try:
        with periodic.while_open(request.user, review):
            item = get_object_or_404(review.items, pk=item_id)
            periodic.require_readable(request.user, item)  # A conflict would quote its note.
            form = ItemForm(item, request.POST)
            if form.is_valid() and form.changes:
                periodic.decide(actor=request.user, item=item, **form.changes)
    except Refusal as refusal:
        return render(request, "partials/problems.html", {"problems": refusal.problems}, status=422)
    kept = {name for name in form.fields if form.data.get(name, "") == request.POST.get(name, "")}
    redrawn = bool(form.errors) or kept != form.fields.keys()
    shown = form if form.errors else ItemForm(item)
    context = {"review": review, "form": shown, "redrawn": redrawn, "kept": kept, "answered": True}
    response = render(request, "reviews/review/answer.html", context | _progress(review), status=status_of(form))
    return reswap(retarget(response, f"#item-{item.pk}"), "outerHTML") if redrawn else response


@require_POST
def accept_rest(request: TeamRequest, review_id: UUID) -> HttpResponse:
    """Accept every open item that the person can read."""
    review = _review(request, review_id)
    try:
        accepted = periodic.accept_rest(actor=request.user, review=review)
    except Refusal as refusal:
        return _page(request, review, refusal.problems)
    left = review.items.filter(decision="").count()
    rest = f" Ask an owner to decide {counted(left, 'item')} about columns withheld from you." if left else ""
    messages.success(request, f"You accepted {counted(accepted, 'item')}.{rest}")
    return redirect(review)


@require_POST
def sign_off(request: TeamRequest, review_id: UUID) -> HttpResponse:
    """Sign off a review, unless a decision or a note has changed since the page was opened."""
    review, form = _review(request, review_id), SignOffForm(request.POST)
    if not form.is_valid():
        return _page(request, review, form.problems, form)
    try:
        with periodic.while_open(request.user, review):
            items = record.items(reader=request.user, review=review)
            stored = (ItemForm(each.item).stored for each in items if not each.withheld)
            require_all_as_shown(request.POST, stored, "A decision or a note has changed since you opened the page.")
            periodic.sign_off(actor=request.user, review=review, **form.cleaned_data)
    except Refusal as refusal:
        return _page(request, _review(request, review_id), refusal.problems, form)
    return redirect(review)


@require_POST
def discard(request: TeamRequest, review_id: UUID) -> HttpResponse:
    """Discard an open review, unless the number of decided items has changed since the page was opened."""
    review = _review(request, review_id)
    try:
        require_as_shown(
            request.POST, _progress(review)["decided"], "More items have been decided since you opened the page."
        )
        periodic.discard(actor=request.user, review=review)
    except Refusal as refusal:
        return _page(request, review, refusal.problems)
    return redirect("reviews:governance")


@require_GET
def workbook(request: TeamRequest, review_id: UUID) -> HttpResponseBase:
    """Download a signed-off review as an Excel workbook."""
    review = get_object_or_404(Review.objects.visible_to(request.user).signed(), pk=review_id)
    name = f"{review.team.slug}-review-{review.started_at:%Y-%m-%d}.xlsx"
    return attachment([record.workbook(reader=request.user, review=review)], name, FORMATS["xlsx"].media_type)


def _review(request: TeamRequest, review_id: UUID) -> Review:
    reviews = Review.objects.visible_to(request.user).select_related("team", "started_by", "signed_by")
    return get_object_or_404(reviews, pk=review_id)


def _progress(review: Review) -> dict[str, int]:
    return review.items.aggregate(total=Count("pk"), decided=Count("pk", filter=~Q(decision="")))


def _page(
    request: TeamRequest, review: Review, refused: Sequence[Problem] = (), form: SignOffForm | None = None
) -> HttpResponse:
    context: dict[str, object] = {"review": review, "problems": refused, "levels": LEVELS}
    if review.signed_at:
        context |= {"items": record.items(reader=request.user, review=review), "figures": record.figures(review)}
        context["unsent"] = {"Closing note": note} if (note := request.POST.get("note")) else {}
    else:
        only_open = "open" in request.GET or any(problem.code == "items-undecided" for problem in refused)
        items = review.items.filter(decision="") if only_open else review.items.all()
        agenda = paged(request, items, ITEMS, path=review.get_absolute_url())
        context |= _progress(review) | {
            "agenda": agenda,
            "only_open": only_open,
            "items": record.items(reader=request.user, review=review, among=agenda.page),
            "sign_off_form": form or SignOffForm(initial={"next_due": timezone.localdate() + periodic.INTERVAL}),
        }
    template = "reviews/record.html" if review.signed_at else "reviews/review.html"
    return render(request, template, context, status=422 if refused else 200)
