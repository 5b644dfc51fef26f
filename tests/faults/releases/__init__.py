"""Data folders as earlier releases left them. `python -m tests.faults.releases` makes this release's."""

import subprocess
from pathlib import Path

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def unpack(archive, folder):
    """Python's own tarfile warns without a filter from 3.12 on, and has none before 3.11.4."""
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
