"""The errors that a user can cause. Each message names the cause and the remedy."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Any


class TaxofitError(Exception):
    """The base of every error that is not a bug."""


class InputError(TaxofitError):
    """A file or a parameter cannot be used as it is."""


class LimitError(InputError):
    """An input is larger than a configured limit."""

    def __init__(self, subject: str, limit: int, unit: str, setting: str, advice: str = "") -> None:
        super().__init__(
            f"{subject} is past the limit of {limit:,} {unit}. "
            f"{advice + ', or raise' if advice else 'To allow more, raise'} TAXOFIT_{setting.upper()}."
        )


class NotFoundError(TaxofitError):
    """A model, job, file or word does not exist."""


class UnknownWordError(NotFoundError):
    """A word has no vector."""

    def __init__(self, word: str, suggestions: Sequence[str] = ()) -> None:
        hint = f"Did you mean {', '.join(map(repr, suggestions))}?" if suggestions else "Check its spelling."
        super().__init__(f"The model has no vector for {word[:200]!r}. {hint}")
        self.word = word
        self.suggestions = list(suggestions)


class NegationError(UnknownWordError):
    """A phrase is negated, and a sum of its words would mean the opposite."""

    def __init__(self, text: str, negation: str) -> None:
        NotFoundError.__init__(
            self,
            f"The model cannot read the negation {negation!r} in {text[:80]!r}, and would answer as if it were not "
            "there. Ask with a word that has that meaning.",
        )
        self.word, self.suggestions = text, []


class UnknownConceptError(UnknownWordError):
    """An id is not that of a concept."""

    def __init__(self, id: str) -> None:
        NotFoundError.__init__(self, f"The model has no concept with the id {id[:200]!r}. `link` finds ids by label.")
        self.word, self.suggestions = id, []


class UnavailableError(TaxofitError):
    """A download, a device or a service that is needed cannot be had."""


class DamagedModelError(TaxofitError):
    """A model folder is incomplete, corrupt, or of a newer format."""


def explain(problems: Iterable[Mapping[str, Any]]) -> str:
    """Put pydantic's validation errors in one line, leaving out the rejected values."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}".lstrip(": ")
        for problem in problems
    )


def checks_arguments[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a public call: a missing or unknown argument is a `TaxofitError`, as any other mistake of a user's is."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            signature.bind(*arguments, **keywords)
        except TypeError as error:
            names = ", ".join(name for name in signature.parameters if name != "self")
            raise InputError(f"{function.__name__}: {error}. It takes {names}.") from None
        return function(*arguments, **keywords)

    return checked
