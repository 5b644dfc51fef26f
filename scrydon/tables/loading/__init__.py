"""Loading a file into a table, under the team's rules. Every interface goes through these services.

A load is `check`ed, shown as a `Proposal`, and submitted. The confirmation page takes those steps one at a time. The
command line, the API and Python take them all at once with `load_files`.
"""

from scrydon.tables.loading.checking import (
    FileCheck,
    Load,
    check,
    check_ahead,
    inputs_hash,
    preview,
    recipe_for,
    with_fixes,
)
from scrydon.tables.loading.load_files import LoadResult, load_files
from scrydon.tables.loading.proposal import Proposal, propose
from scrydon.tables.loading.request import submit_load

__all__ = [
    "FileCheck",
    "Load",
    "LoadResult",
    "Proposal",
    "check",
    "check_ahead",
    "inputs_hash",
    "load_files",
    "preview",
    "propose",
    "recipe_for",
    "submit_load",
    "with_fixes",
]
