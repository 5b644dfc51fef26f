"""Opening the data folders that earlier releases left."""

import subprocess
from pathlib import Path

from tests.faults import capped


def test_the_data_folder_of_each_release_opens_whole(tmp_path):
    archives = sorted(Path(__file__).with_name("releases").glob("*.tar.xz"))
    assert archives
    for kept in archives:
        (tmp_path / kept.name).mkdir()
        subprocess.run(["tar", "--extract", "--file", kept, "--directory", tmp_path / kept.name], check=True)
        done = capped.run("-m", "tests.faults.releases.opening", tmp_path / kept.name, megabytes=8000)
        assert done.returncode == 0, f"{kept.name}: {done.stderr}"
