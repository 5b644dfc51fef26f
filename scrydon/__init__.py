"""The Scrydon site, and its functions for scripts and notebooks.

They are imported on first use, to keep commands quick.
"""

from typing import TYPE_CHECKING

__all__ = [
    "correct",
    "erase_person",
    "find_person",
    "forget_source",
    "get_retention",
    "list_erasures",
    "list_rules",
    "list_sources",
    "load",
    "mend",
    "propose_rules",
    "query",
    "read_table",
    "set_retention",
    "set_rules",
    "suggest_mapping",
    "unblock_person",
]

if TYPE_CHECKING:
    from scrydon.python import (
        correct,
        erase_person,
        find_person,
        forget_source,
        get_retention,
        list_erasures,
        list_rules,
        list_sources,
        load,
        mend,
        propose_rules,
        query,
        read_table,
        set_retention,
        set_rules,
        suggest_mapping,
        unblock_person,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from scrydon import python

        return getattr(python, name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
