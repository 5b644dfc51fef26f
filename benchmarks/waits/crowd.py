"""People at their own small drafts while a large file is uploaded, checked and loaded."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from threading import Event

from benchmarks.waits import LONGEST_WAIT, Timing, seconds_for
from benchmarks.waits.visitor import Visitor

THINKING_SECONDS = 2
STEPS: list[tuple[str, dict[str, str] | None]] = [
    ("", None),
    ("?tab=data", None),
    ("settings/", {"header": "false"}),
    ("settings/", {"header": ""}),
    ("columns/", {"keys": "all", "nullable": "true"}),
    ("?tab=raw", None),
]


def crowd(visitor: Visitor, large: Path, small: Path, people: int) -> Iterator[Timing]:
    """Time what people wait for at their small drafts while the large file is loaded."""
    drafts, loaded = [visitor.upload(small) for _ in range(people)], Event()
    for draft in drafts:
        visitor.wait_for_check(draft)

    def preview(place: int) -> list[float]:
        seconds = []
        loaded.wait(THINKING_SECONDS * place / people)
        for page, form in islice(cycle(STEPS), place, place + LONGEST_WAIT // THINKING_SECONDS):
            seconds.append(seconds_for(partial(visitor.visit, f"/uploads/{drafts[place]}/{page}", form)))
            if loaded.wait(THINKING_SECONDS):
                break
        return seconds

    with ThreadPoolExecutor(people) as pool:
        previewing = pool.map(preview, range(people))
        try:
            draft = visitor.upload(large)
            small_check = seconds_for(lambda: visitor.wait_for_check(visitor.upload(small)))
            first = "before" if visitor.is_checking(draft) else "after"
            visitor.wait_for_check(draft)
            visitor.api("POST", f"/drafts/{draft}/confirm")
        finally:
            loaded.set()
        waits = sorted(each for person in previewing for each in person)
    yield f"{people} people previewing during a load: the 95th percentile", waits[ceil(0.95 * len(waits)) - 1]
    yield f"Meanwhile, a small file's upload and check (ended {first} the large one's)", small_check
