"""Django's settings. docs/running.md lists the environment variables."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from platformdirs import user_data_path

from server import environment, monitoring

env = environ.Env()
FRONTEND = Path(__file__).resolve().parent.parent / "frontend"

HOME = Path(env.str("PRAXINO_HOME", "") or user_data_path("praxino")).expanduser().resolve()
SCRATCH = HOME / "scratch"
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SCRATCH.mkdir(exist_ok=True)

DEBUG = env.bool("PRAXINO_DEBUG", False)
SECRET_KEY = os.environ.get("PRAXINO_SECRET_KEY") or environment.key_in(HOME / "secret_key")
# Guards whatever can spend money. Unlike the secret key, it is in no backup.
VAULT_KEY = os.environ.get("PRAXINO_VAULT_KEY") or environment.key_in(HOME / "vault_key")
PUBLIC_URL = env.str("PRAXINO_PUBLIC_URL", "").rstrip("/")  # Where other people reach the server.
REDIS_URL = env.str("REDIS_URL", "")
PROXY = env.str("PRAXINO_PROXY", "")  # The address of the HTTPS proxy that is the only way in.
METRICS_TOKEN = os.environ.get("PRAXINO_METRICS_TOKEN", "")
REQUESTS_A_MINUTE = int(env.str("PRAXINO_REQUESTS_A_MINUTE", "") or 60_000)  # From one address.

DATABASES = {"default": environment.database(env.str("DATABASE_URL", ""), HOME)}
STORAGES = {
    "default": environment.storage(env.str("STORAGE_URL", ""), HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("PRAXINO_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PROXY:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "drf_spectacular_sidecar",
    "annotator_app",
    "server",
]
MIDDLEWARE = [
    "server.monitoring.Monitor",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "server.middleware.RequestRate",
    "server.middleware.BrowserGuards",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "server.middleware.MissingSlash",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "server.middleware.ErrorPages",
]
ROOT_URLCONF = "server.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]

STATICFILES_DIRS = [FRONTEND / "static"]
STATIC_URL = f"/static/{environment.fingerprint(FRONTEND / 'static')}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0 if DEBUG else 365 * 24 * 3600

AUTH_USER_MODEL = "annotator_app.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
SESSION_ENGINE = "server.sessions"
AUTHENTICATION_BACKENDS = ["server.sessions.Backend"]
SESSION_COOKIE_NAME = "praxino_session"
CSRF_COOKIE_NAME = "praxino_csrf"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = "UTC"
FILE_UPLOAD_TEMP_DIR = SCRATCH
DATA_UPLOAD_MAX_NUMBER_FILES = 20_000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator_app.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["annotator_app.api.wire.JsonRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "annotator_app.api.wire.JsonParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotator_app.api.wire.AlwaysJson",
    "DEFAULT_PAGINATION_CLASS": "annotator_app.api.wire.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator_app.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Praxino",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices are listed in place.
}

JSON_LOG = env.str("PRAXINO_LOG", "") == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": monitoring.JsonLines},
    },
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": "json" if JSON_LOG else "plain",
            "filters": [monitoring.hide_path],
        }
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "server": {"level": "INFO" if JSON_LOG else "WARNING"},
        "worker_tasks": {"level": "INFO" if JSON_LOG else "WARNING"},
    },
}
