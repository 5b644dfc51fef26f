"""Changes to a draft's list of steps.

The page names a step by a token of what it is, not by its position. So a request that arrives twice, as after a double
click or a lost answer, changes the list once, and one from an outdated page never touches another step than it meant.
"""

from collections.abc import Sequence

import msgspec
from django.utils.crypto import salted_hmac

from ingest.problems import Problem, Refusal
from ingest.steps import Step

Steps = tuple[Step, ...]

_TOKEN_LENGTH = 16
_NOT_AS_SHOWN = Problem(
    "wrong-entry", "The steps have changed since you opened the page.", "Look at them again, then try again."
)


def token_of_list(steps: Sequence[Step]) -> str:
    """Return a short name for these steps. It is keyed, so that a value which a step hides cannot be guessed by it."""
    return salted_hmac(__name__, msgspec.json.encode(steps), algorithm="sha256").hexdigest()[:_TOKEN_LENGTH]


def tokens_of(steps: Steps) -> list[str]:
    """Return a token for each step. Equal steps are told apart as the first of two, the second of two and so on."""
    return [
        f"{token_of_list([step])}-{steps[: index + 1].count(step)}of{steps.count(step)}"
        for index, step in enumerate(steps)
    ]


def added(steps: Steps, new: Steps, *, only_after: str | None = None) -> Steps:
    """Return the list with the new steps at its end. `only_after` is the token of the list that they were made for."""
    if steps[-len(new) :] == new:
        return steps
    if only_after not in (None, token_of_list(steps)):
        raise Refusal(_NOT_AS_SHOWN)
    return (*steps, *new)


def replaced(steps: Steps, token: str, new: Step) -> Steps:
    """Return the list with the new step in the place of the one that has this token."""
    if token not in tokens_of(steps) and new in steps:
        return steps
    index = _index_of(steps, token)
    return (*steps[:index], new, *steps[index + 1 :])


def removed(steps: Steps, token: str) -> Steps:
    """Return the list without the step that has this token."""
    return tuple(step for step, each in zip(steps, tokens_of(steps), strict=True) if each != token)


def moved(steps: Steps, token: str, *, before: str) -> Steps:
    """Return the list with one step moved ahead of another, unless it is ahead of it already."""
    index, other = _index_of(steps, token), _index_of(steps, before)
    return steps if index <= other else (*steps[:other], steps[index], *steps[other:index], *steps[index + 1 :])


def _index_of(steps: Steps, token: str) -> int:
    if token not in (tokens := tokens_of(steps)):
        raise Refusal(_NOT_AS_SHOWN)
    return tokens.index(token)
