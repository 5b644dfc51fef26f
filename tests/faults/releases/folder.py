"""Opening a kept data folder in this process."""

import os

# Hashed masks and the fingerprints of waiting reviews rest on a key, so a kept folder is given one that is no secret.
PUBLIC_KEY = "this key is public: it is only for the data folders that the tests keep"


def open_at(home):
    for name in [name for name in os.environ if name.startswith("SCRYDON_") or name == "DATABASE_URL"]:
        del os.environ[name]
    os.environ.update(SCRYDON_HOME=str(home), SCRYDON_SECRET_KEY=PUBLIC_KEY)
    from scrydon import bootstrap

    bootstrap.start()
