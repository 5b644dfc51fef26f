"""Has the methods of dataclasses compiled when they are first used, which saves a tenth of a command's start.

Python 3.11 and 3.12 compile up to six methods for each dataclass, one at a time, as its module is imported. Most are
never used. This replaces a private function of those two versions, which now get only security fixes.
"""

import dataclasses
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any


def install() -> None:
    """Apply this to every dataclass that is defined from now on."""
    if sys.version_info < (3, 13):
        private = vars(dataclasses)
        private["_create_fn"] = partial(_LazyMethod, private["_create_fn"])


class _LazyMethod:
    """Stands for the method that `create` would compile, and puts that method in its place when it is looked up."""

    def __init__(self, create: Callable[..., Any], name: str, *args: Any, **kwargs: Any) -> None:
        self.__name__ = name
        self._compiled = cache(partial(create, name, *args, **kwargs))

    def __get__(self, instance: object, owner: type) -> Any:
        method = self._compiled()
        for each in owner.__mro__:
            if vars(each).get(self.__name__) is self:
                method.__qualname__ = f"{each.__qualname__}.{self.__name__}"
                setattr(each, self.__name__, method)
        return method.__get__(instance, owner)

    def __call__(self, instance: object) -> Any:
        """Call the method directly, as the function does that `dataclasses` wraps around `__repr__`."""
        return self._compiled()(instance)
