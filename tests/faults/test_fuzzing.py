"""A short run of the fuzzer."""

import os

from tests.faults import capped

INPUTS = int(os.environ.get("FUZZ_INPUTS", 80))
SPARE_INPUTS = 300


def test_every_mutated_file_ends_in_a_table_or_a_refusal():
    done = capped.run("-m", "tests.faults.fuzzing", 0, INPUTS, SPARE_INPUTS, megabytes=4000, seconds=120 + INPUTS // 4)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "Not reached: nothing" in done.stdout  # Else a new format, step or rule needs more inputs, or better ones.
    assert (" read" in done.stdout, " refused" in done.stdout) == (True, True)
