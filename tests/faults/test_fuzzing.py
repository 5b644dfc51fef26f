"""A short run of the fuzzer."""

import os

from tests.faults import capped

INPUTS = int(os.environ.get("FUZZ_INPUTS", 200))


def test_every_mutated_file_ends_in_a_table_or_a_refusal():
    done = capped.run("-m", "tests.faults.fuzzing", 0, INPUTS, megabytes=4000, seconds=60 + INPUTS // 10)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert (" read" in done.stdout, " refused" in done.stdout) == (True, True)
