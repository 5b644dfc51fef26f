"""Physical names, which every SQL engine accepts, and the one way in which names are matched to each other."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from hashlib import blake2b

from anyascii import anyascii

from ingest.problems import Problem, Refusal

MAX_LENGTH = 128


def physical_name(header: str) -> str:
    """Return a name that SQL engines accept for a header: `2024 Größe (cm)` becomes `_2024_Grosse_cm`."""
    name = "_".join(re.findall(r"[A-Za-z0-9_]+", anyascii(header)))
    if not name.strip("_"):
        return "column"
    return ("_" + name if name[0].isdigit() else name)[:MAX_LENGTH]


def physical_names(headers: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Return a name for each header that differs, ignoring case, from the others and from those taken."""
    used = {name.lower() for name in taken}
    last_suffix: dict[str, int] = {}
    names = []
    for header in headers:
        name = stem = physical_name(header)
        while name.lower() in used:
            last_suffix[stem] = last_suffix.get(stem, 1) + 1
            suffix = f"_{last_suffix[stem]}"
            name = stem[: MAX_LENGTH - len(suffix)] + suffix
        used.add(name.lower())
        names.append(name)
    return names


def name_problem(name: str) -> str | None:
    """Return what to change for this to be a valid physical name, or None if it is one."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or not name.strip("_"):
        return "Use only A to Z, digits and _, and do not begin with a digit."
    return f"Use at most {MAX_LENGTH} characters." if len(name) > MAX_LENGTH else None


def fold(name: str) -> str:
    """Return a name without the differences that people do not mean: letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def parse_pairs(texts: Iterable[str], setting: str) -> list[tuple[str, str]]:
    """Return the header and the table's column of each text such as `Town=city`, or raise a Refusal."""
    parts = [text.rpartition("=") for text in texts]
    if not all(sign for _, sign, _ in parts):
        raise Refusal(Problem("wrong-setting", "Write it as HEADER=COLUMN.", setting=setting))
    return [(header.strip(), name.strip()) for header, _, name in parts]


def pair_names(
    left: Iterable[tuple[str, str]], right: Iterable[tuple[str, str]], paired: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Pair things of the same name, and return the id on the right for each id on the left that has one.

    Each thing is given as its id and its name. None is used twice, nor if it is among those already `paired`. Exact
    names go first, so that `id` and `ID` stay apart, and repeated names are paired in their order.
    """
    found, left, right = dict(paired or {}), list(left), list(right)
    for spell in (str, fold):
        if not (left := [(own, name) for own, name in left if own not in found]):
            break
        taken = set(found.values())
        free: dict[str, deque[str]] = defaultdict(deque)
        for other, name in right:
            if other not in taken:
                free[spell(name)].append(other)
        for own, name in left:
            if namesakes := free.get(spell(name)):
                found[own] = namesakes.popleft()
    return found


def short_hash(key: str) -> str:
    """Return a mark by which a column's key is known again, without keeping the key."""
    return blake2b(fold(key).encode(), digest_size=6).hexdigest()
