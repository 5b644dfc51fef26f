"""A patch gives back the snapshot that it was made for, and is no larger than what changed."""

from dataclasses import replace

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.store import Snapshot, StoredPart, patches
from tests.ingest.store.loaded_table import stored

PARTS = [StoredPart(f"{number}.parquet", number % 3 + 1, 100) for number in range(8)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PARTS), unique=True), min_size=1, max_size=5))
def test_patches_give_back_every_snapshot(histories):
    versions = [
        Snapshot(table_id="t", version=number, parts=tuple(parts), never_filled=("a",) * (len(parts) % 2))
        for number, parts in enumerate(histories)
    ]
    made = [stored(patches.between(old, new)) for old, new in zip([None, *versions], versions, strict=False)]
    assert list(patches.snapshots(made)) == versions
    assert patches.last_holders(versions) == {part: each for each in versions for part in each.parts}


def test_a_patch_names_only_what_changed_and_fits_no_other_rows():
    old = Snapshot(table_id="t", parts=tuple(PARTS[:7]))
    patch = patches.between(old, replace(old, parts=(*PARTS[:2], PARTS[7], *PARTS[3:7])))
    assert (patch.parts, patch.columns) == (((0, 3), PARTS[7], (6, 7)), None)
    with pytest.raises(patches.PatchMisfit):
        patches.applied(replace(old, parts=tuple(PARTS[1:])), [patch])


def test_a_whole_snapshot_is_a_patch_that_keeps_nothing():
    new = Snapshot(table_id="t", version=4, parts=tuple(PARTS[:3]))
    patch = msgspec.json.decode(msgspec.json.encode(new), type=patches.Patch)
    assert patches.applied(Snapshot(table_id="t", parts=tuple(PARTS[2:]), never_filled=("a",)), [patch]) == new
