"""Has the methods of dataclasses compiled when they are first called, which saves a tenth of a command's start.

Python 3.11 and 3.12 compile up to six methods for each dataclass, one at a time, as its module is imported. Most are
never called. This replaces a private function of those two versions, which now get only security fixes.
"""

import dataclasses
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

Method = Callable[..., Any]


def install() -> None:
    """Apply this to every dataclass that is defined from now on."""
    if sys.version_info < (3, 13):
        private = vars(dataclasses)
        private["_create_fn"] = partial(_create_later, private["_create_fn"])


def _create_later(create: Callable[..., Method], name: str, *args: Any, **kwargs: Any) -> Method:
    """Return a stand-in for the method that `create` would compile. Its first call puts that method in its place."""
    compiled = cache(partial(create, name, *args, **kwargs))
    if name == "__init__":  # Its signature is looked at.
        return compiled()

    def stand_in(self: object, *given: Any) -> Any:
        for each in type(self).__mro__:
            if vars(each).get(name) is stand_in:
                setattr(each, name, compiled())
        return compiled()(self, *given)

    stand_in.__name__ = name
    return stand_in
