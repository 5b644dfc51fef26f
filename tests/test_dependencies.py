"""The ranges that `pip install .` goes by, beside the versions that the tests run on."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
NUMBERED_BY_DATE = {"distributed"}


def test_every_range_has_both_ends_and_holds_the_pinned_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for name, listed in project["optional-dependencies"].items() if name != "dev" for each in listed]
    lines = (line.split("==") for line in (ROOT / "constraints.txt").read_text().split())
    pinned = {canonicalize_name(name): version for name, version in lines}
    for wanted in map(Requirement, project["dependencies"] + extras):
        assert pinned[canonicalize_name(wanted.name)] in wanted.specifier, wanted
        ends = {each.operator for each in wanted.specifier}
        assert ends == ({">="} if wanted.name in NUMBERED_BY_DATE else {">=", "<"}), wanted
