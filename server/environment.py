"""Turn the environment's URLs into Django's settings."""

import os
import secrets
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 20,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
}


def key_in(path: Path) -> str:
    """The installation's own key, made on first use. A link puts it in place whole, and once."""
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            os.link(draft, path)
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text().strip()


def database(url: str, home: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"NAME": home / "praxino.sqlite3"}
    if url:
        config = environ.Env.db_url_config(url)
    if not url or url.startswith("sqlite"):
        config |= {"ENGINE": "server.sqlite", "OPTIONS": SQLITE_OPTIONS}
    else:
        config["OPTIONS"] = {"connect_timeout": 5} | config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def storage(url: str, home: Path) -> dict[str, Any]:
    """`s3://KEY:SECRET@BUCKET/PREFIX?endpoint=URL&region=NAME`, all optional but the bucket."""
    if not url:
        backend = "django.core.files.storage.FileSystemStorage"
        return {"BACKEND": backend, "OPTIONS": {"location": home / "files"}}
    parts = urlsplit(url)
    if parts.scheme != "s3" or not parts.hostname:
        raise ImproperlyConfigured("STORAGE_URL must look like s3://KEY:SECRET@BUCKET?endpoint=URL")
    from botocore.config import Config

    query = dict(parse_qsl(parts.query))
    options = {
        "bucket_name": parts.hostname,
        "location": parts.path.strip("/"),
        "access_key": unquote(parts.username or "") or None,
        "secret_key": unquote(parts.password or "") or None,
        "endpoint_url": query.get("endpoint"),
        "region_name": query.get("region", "us-east-1"),
        "client_config": Config(
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard"},
            max_pool_connections=32,
        ),
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def fingerprint(folder: Path) -> str:
    """Changes with any file in the folder, so that browsers may keep its files for good."""
    stamps = sorted(path.stat().st_mtime_ns for path in folder.rglob("*.*"))
    return f"{zlib.crc32(repr(stamps).encode()):08x}"
