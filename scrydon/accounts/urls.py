"""The addresses for signing in, and of the account and team pages."""

from django.urls import path

from scrydon.accounts.views import account, entering, team

app_name = "accounts"
urlpatterns = [
    path("sign-in/", entering.sign_in, name="sign_in"),
    path("sign-out/", entering.sign_out, name="sign_out"),
    path("set-up/<slug:secret>/", entering.set_up, name="set_up"),
    path("join/<slug:secret>/", entering.join, name="join"),
    path("password/", entering.forgotten_password, name="forgotten_password"),
    path("password/<int:user_id>/<slug:secret>/", entering.reset_password, name="reset_password"),
    path("account/", account.account, name="account"),
    path("account/tokens/", account.token_list, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("team/", team.member_list, name="team"),
    path("team/policies/", team.policies, name="policies"),
    path("team/members/<int:membership_id>/role/", team.set_role, name="set_role"),
    path("team/members/<int:membership_id>/remove/", team.remove_member, name="remove_member"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw_invitation, name="withdraw_invitation"),
    path("teams/switch/", team.switch, name="switch_team"),
    path("teams/new/", team.new, name="new_team"),
]
