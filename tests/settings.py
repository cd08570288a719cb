"""The real settings, on a data folder of the run's own. TEST_DATABASE_URL chooses PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="praxino-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
_KEYS = ("PRAXINO_SECRET_KEY", "PRAXINO_VAULT_KEY")
for _name in ("REDIS_URL", "STORAGE_URL", "PRAXINO_PUBLIC_URL", *_KEYS):
    os.environ.pop(_name, None)
os.environ |= {
    "PRAXINO_HOME": _home,
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up",
    "AWS_EC2_METADATA_DISABLED": "true",
    "DJANGO_ALLOW_ASYNC_UNSAFE": "1",  # Playwright runs an event loop in the test's thread.
}

from server.settings import *  # noqa: E402, F403
from server.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0
if DATABASES["default"]["ENGINE"] == "server.sqlite":
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}  # A file, for threads.
else:
    DATABASES["default"]["TEST"] = {"NAME": f"praxino_test_{os.getpid()}"}
