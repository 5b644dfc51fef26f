import json
import subprocess
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from django.db import connection

from tests.faults.releases.folder import open_at


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


with tempfile.TemporaryDirectory() as name:
    folder, home = Path(name), Path(name, "home")
    open_at(home)
    from tests.faults.releases import story

    story.play(folder)
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], text=True).strip()
    kept = Path(__file__).with_name(f"{version('scrydon').removesuffix('.dev0')}-{commit}.tar.xz")
    (folder / "contents.json").write_text(json.dumps(story.contents(), indent=1))
    connection.cursor().execute("VACUUM")
    connection.close()
    with tarfile.open(kept, "x:xz") as archive:  # A kept folder is never made again.
        for path in (folder / "contents.json", home / "catalog.sqlite3", home / "storage"):
            archive.add(path, path.relative_to(folder), filter=anonymous)
    print(f"Wrote {kept}")
