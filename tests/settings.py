"""The real settings, in a data folder that goes when the tests end."""

import atexit
import os
import tempfile
from importlib import import_module
from unittest import mock

# On small files, waking a second thread of Polars costs a tenth of the time. Blocks are still checked side by side, and
# the servers and commands that the tests start have all their threads.
with mock.patch.dict(os.environ, POLARS_MAX_THREADS="1"):
    import_module("polars").thread_pool_size()

_home = tempfile.TemporaryDirectory(prefix="scrydon-tests-")
for _name in [name for name in os.environ if name.startswith("SCRYDON_") or name == "DATABASE_URL"]:
    del os.environ[_name]
os.environ.update(SCRYDON_HOME=_home.name, SCRYDON_LOG_ERROR_TEXT="1", DATABASE_URL=os.getenv("TEST_DATABASE_URL", ""))

from scrydon.settings import *  # noqa: E402, F403
from scrydon.settings import DATABASES, HOME  # noqa: E402

atexit.register(_home.cleanup)
# Programs that the tests start get a catalog of their own, never the one under test.
if not os.environ.pop("DATABASE_URL"):
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # A file, so that threads lock as they really do.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Spares each test client a walk over the static files.
