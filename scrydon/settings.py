"""Django's settings. Operators change them through the environment variables in docs/configuration.md."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote

from ingest.limits import Limit
from scrydon import environment, home

HOME = home.prepare()
STORAGE_ROOT = environment.storage_root(HOME)
DASK_SCHEDULER = environment.dask_scheduler()
DATABASES = {"default": environment.database(HOME) | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
SECRET_KEY = environment.secret_key(HOME)
DEBUG = False  # The debug page prints local variables, and with them cells that a mask should cover.
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "django_tasks_db",
    "scrydon.audit",
    "scrydon.jobs",
    "scrydon.forms",
    "scrydon.accounts",
    "scrydon.tables",
    "scrydon.tables.jobs",
    "scrydon.uploads",
    "scrydon.upkeep",
    "scrydon.retention",
    "scrydon.reviews",
    "scrydon.collecting",
    "scrydon.publishing",
    "scrydon.queries",
    "scrydon.erasure",
    "scrydon.api",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "scrydon.accounts.middleware.SignInMiddleware",
    "scrydon.accounts.middleware.TeamMiddleware",
    "scrydon.forms.repeats.RepeatMiddleware",
    "scrydon.tables.jobs.handing_over.JobMiddleware",
    "scrydon.upkeep.middleware.OutageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "scrydon.urls"
WSGI_APPLICATION = "scrydon.wsgi.application"
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": []}}

# Pages. The wheel holds templates, static files and docs inside the package; a checkout holds them beside it.
_package = Path(__file__).parent
_assets = _package if (_package / "templates").exists() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["scrydon.forms.tags"],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DOCS_DIR = _assets / "docs"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

# Signing in
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60
AXES_FAILURE_LIMIT = Limit("SCRYDON_MAX_SIGN_IN_ATTEMPTS", 10, "Signing in", "attempts").value
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # Behind a proxy, everyone has the same address.
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_USERNAME_CALLABLE = "scrydon.accounts.sign_ins.attempted_username"
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True  # Sign-ins are in the audit log.
_oidc = environment.oidc_provider()
OIDC_ID: str = _oidc.get("provider_id", "")
if _oidc:
    INSTALLED_APPS += ["allauth.account", "allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_ADAPTER = "scrydon.accounts.oidc.Adapter"
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_oidc]}}

# The network
_public = environment.public_url()
_https = _public.scheme == "https"
PUBLIC_URL = f"{_public.scheme}://{_public.netloc}"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _public.hostname]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _https else []
# Browsers share cookies between the ports of a host, so Django's own names would clash with another local site's.
SESSION_COOKIE_NAME = "scrydon_session"
CSRF_COOKIE_NAME = "scrydon_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_REDIRECT_EXEMPT = [r"^health/$"]
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Email
_smtp = environment.smtp_url()
SENDS_EMAIL = _smtp is not None
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if _smtp else 'dummy'}.EmailBackend"
DEFAULT_FROM_EMAIL = os.environ.get("SCRYDON_EMAIL_FROM") or f"Scrydon <scrydon@{_public.hostname}>"
if _smtp:
    EMAIL_HOST = _smtp.hostname
    EMAIL_USE_SSL = _smtp.scheme == "smtps"
    EMAIL_USE_TLS = not EMAIL_USE_SSL and _smtp.hostname not in environment.LOOPBACK_HOSTS
    EMAIL_PORT = _smtp.port or (465 if EMAIL_USE_SSL else 587)
    EMAIL_HOST_USER = unquote(_smtp.username or "")
    EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
    EMAIL_TIMEOUT = 20

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "scrydon.logs.JsonFormatter", "error_text": os.environ.get("SCRYDON_LOG_ERROR_TEXT") == "1"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "loggers": {
        "django": {"handlers": ["stderr"], "level": "ERROR"},
        "axes": {"handlers": ["stderr"], "level": "ERROR"},
        "ingest": {"handlers": ["stderr"], "level": "WARNING"},
        "psycopg": {"handlers": ["stderr"], "level": "WARNING"},
        "scrydon": {"handlers": ["stderr"], "level": "INFO"},
    },
}
