"""Signing in and out, and one's own account."""

from typing import Any

from django.contrib import auth
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET

from annotator_app.core.errors import ForbiddenError, InputError
from annotator_app.models.users import User
from annotator_app.services.limits import limit_rate
from annotator_app.services.workspace import teams
from annotator_app.services.workspace.accounts import create_user, use_sign_in_link
from annotator_app.views.base import client_address, user_of


def _limit_sign_ins(request: HttpRequest) -> None:
    limit_rate(f"sign-in from {client_address(request)}", most=200, seconds=300)


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """A user name in any letter case."""
        typed = self.cleaned_data["username"]
        user = User.objects.filter(username__iexact=typed).first()
        return user.username if user else typed


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        name = User.normalize_username(request.POST.get("username", "").strip()).casefold()
        _limit_sign_ins(request)
        limit_rate(f"sign-in as {name}", most=10, seconds=300)
        return super().post(request, *args, **kwargs)


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    _limit_sign_ins(request)
    if user := use_sign_in_link(secret=secret):
        auth.login(request, user)
        request.session["by_link"] = True  # May set a password without knowing the old one.
    elif not request.user.is_authenticated:
        raise ForbiddenError("This link is used or too old. `praxino link` prints a new one.")
    return redirect("home")


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    _limit_sign_ins(request)
    invitation = teams.open_invitation(secret=secret)
    if request.method != "POST":
        return render(request, "accounts/join.html", {"invitation": invitation})
    typed = {field: request.POST.get(field, "") for field in ("username", "password")}
    try:
        with transaction.atomic():
            user = user_of(request) if request.user.is_authenticated else create_user(**typed)
            teams.join(invitation=invitation, user=user)
    except InputError as error:
        context = {"invitation": invitation, "problem": str(error)}
        return render(request, "accounts/join.html", context, status=400)
    auth.login(request, user)
    return redirect("project", invitation.project_id)


def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    context = {
        "tokens": user.tokens.order_by("pk"),
        "needs_old_password": user.has_usable_password() and not request.session.get("by_link"),
    }
    return render(request, "accounts/account.html", context)


urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-in/<str:secret>/", sign_in_by_link),
    path("join/<str:secret>/", join),
    path("sign-out/", auth_views.LogoutView.as_view(next_page="sign-in"), name="sign-out"),
    path("account/", account, name="account"),
]
