"""The addresses of reviews, the governance page and the audit log."""

from django.urls import path

from scrydon.reviews.views import changes, governance, kinds, log, together

app_name = "reviews"
urlpatterns = [
    path("reviews/", changes.listing, name="inbox"),
    path("reviews/together/", together.approve, name="together"),
    path("reviews/<uuid:change_id>/", changes.review, name="change"),
    path("reviews/<uuid:change_id>/thread/", changes.thread, name="thread"),
    path("reviews/<uuid:change_id>/decide/", changes.decide, name="decide"),
    path("governance/", governance.page, name="governance"),
    path("governance/audit/", log.entries, name="audit"),
    path("governance/data/", kinds.data, name="data"),
    path("governance/data/record/", kinds.workbook, name="processing_record"),
    path("governance/data/suggested/", kinds.suggested, name="suggested_kinds"),
    path("governance/levels/", kinds.levels, name="levels"),
    path("governance/levels/apply/", kinds.apply_to_all, name="apply_to_all"),
    path("governance/levels/remove-rule/", kinds.remove_rule, name="remove_level_rule"),
    path("governance/start/", governance.start, name="start_review"),
    path("governance/<uuid:review_id>/", governance.review, name="review"),
    path("governance/<uuid:review_id>/items/<int:item_id>/", governance.decide, name="decide_item"),
    path("governance/<uuid:review_id>/accept/", governance.accept_rest, name="accept_rest"),
    path("governance/<uuid:review_id>/sign-off/", governance.sign_off, name="sign_off"),
    path("governance/<uuid:review_id>/discard/", governance.discard, name="discard_review"),
    path("governance/<uuid:review_id>/workbook/", governance.workbook, name="workbook"),
]
