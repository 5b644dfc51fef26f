"""Opening the data folders that earlier releases left."""

from tests.faults import capped, releases


def test_the_data_folder_of_each_release_opens_whole(tmp_path):
    assert releases.ARCHIVES
    for kept in releases.ARCHIVES:
        (tmp_path / kept.name).mkdir()
        releases.unpack(kept, tmp_path / kept.name)
        done = capped.run("-m", "tests.faults.releases.opening", tmp_path / kept.name, megabytes=8000)
        assert done.returncode == 0, f"{kept.name}: {done.stderr}"
