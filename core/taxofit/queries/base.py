"""A query is declared once, as a function of the stored data.

Its signature names the words and the options. The library's method, the GET, the batch POST, the client's method and
the command are all made from it, so they cannot drift apart.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from textwrap import fill
from typing import Annotated, Any, Concatenate, NotRequired, TypedDict, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo

from taxofit.choices import SpaceName
from taxofit.errors import InputError, UnknownWordError, explain
from taxofit.queries.lookup import Form, WordLike, look_up
from taxofit.store.data import ModelData
from taxofit.support import cancellation

Options = dict[str, Any]

Text = Annotated[str, "an argument that is taken as it is, and not looked up as a word"]
SpaceOption = Annotated[SpaceName, Field(description="`fitted`, `original`, or LexSub's `subspace`.")]
KOption = Annotated[int, Field(ge=1, description="How many results.")]
ExactOption = Annotated[bool, Field(description="Scan every word, and do not use the index.")]


def takes_list(option: FieldInfo) -> bool:
    return any(get_origin(choice) is list for choice in get_args(option.annotation))


class Answer(TypedDict):
    """What the JSON of every query may hold, besides its own words and fields."""

    model: NotRequired[str]  # in a batch it stands once, at the top
    forms: NotRequired[dict[str, Form]]


@dataclass(frozen=True)
class Query[**Arguments, Result, Json: Mapping[str, Any]]:
    name: str  # of its route, its client method and its command
    function: Callable[Concatenate[ModelData, Arguments], Result]
    _: KW_ONLY
    examples: tuple[str, ...]  # one for each word
    answer_type: type[Json]
    fields: Callable[[Result], dict[str, Any]]  # a result as JSON
    summary: Callable[[Json], str] | None = None  # what a person reads, above any table of `results`
    is_slow: Callable[[Options], bool] = lambda options: False  # whether it takes much more than one search
    gives_vector: bool = False
    # A quicker way than one by one. It may leave an item to that, by giving None for it.
    answer_many: Callable[[ModelData, list[dict[str, str]], Options], Iterable[Any]] | None = None

    @cached_property
    def signature(self) -> inspect.Signature:
        """Without the stored data."""
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(name for name, each in self.signature.parameters.items() if each.annotation in (WordLike, Text))

    @cached_property
    def takes_words(self) -> bool:
        return self.signature.parameters[self.words[0]].annotation == WordLike

    @cached_property
    def options(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: (each.annotation, each.default)
            for name, each in self.signature.parameters.items()
            if name not in self.words
        }
        return create_model(
            f"{self.name}_options", __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields
        )

    @property
    def description(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "")

    @property
    def docstring(self) -> str:
        """The description, and what each argument means."""
        meanings = {
            ", ".join(self.words): "A word, a phrase or a concept's id."
            if self.takes_words
            else "As a person would type it."
        }
        meanings |= {name: field.description or "" for name, field in self.options.model_fields.items()}
        lines = (
            fill(f"{name}: {text}", 110, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for name, text in meanings.items()
        )
        return "\n".join([self.description, "", "Args:", *lines])

    def lend_signature[Method: Callable[..., Any]](self, method: Method) -> Method:
        """Make `help()` show a method with this query's arguments, as plain types, and what they mean."""
        plain = [
            each.replace(annotation=str if name in self.words else self.options.model_fields[name].annotation)
            for name, each in self.signature.parameters.items()
        ]
        signature = self.signature.replace(
            parameters=[inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *plain]
        )
        vars(method)["__signature__"] = signature
        method.__name__, method.__qualname__, method.__doc__ = self.function.__name__, self.name, self.docstring
        return method

    def split(self, arguments: tuple[Any, ...], keywords: Options) -> tuple[dict[str, Any], Options]:
        """A Python call's words, and the options that it gives."""
        try:
            given = self.signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{self.name}: {error}. It takes {', '.join(self.signature.parameters)}.") from None
        return {name: given.pop(name) for name in self.words}, given

    def checked(self, options: Options) -> Options:
        """Every option, with its default if it was not given."""
        try:
            return vars(self.options.model_validate(options))
        except ValidationError as error:
            raise InputError(f"{explain(error.errors())}.") from None

    def call(self, data: ModelData, arguments: tuple[Any, ...], keywords: Options) -> Result:
        function: Callable[..., Result] = self.function
        if self.takes_words and len(arguments) == len(self.words) and not keywords:  # there is then nothing to check
            return function(data, *arguments)
        words, options = self.split(arguments, keywords)
        if not self.takes_words and not all(isinstance(text, str) for text in words.values()):
            raise InputError(f"{self.function.__name__} takes one string as its {self.words[0]}.")
        return function(data, **words, **self.checked(options))

    def answer(self, data: ModelData, texts: dict[str, str], options: Options, suggest: bool = True) -> dict[str, Any]:
        """The JSON for some words, with options that are already checked."""
        function: Callable[..., Result] = self.function
        if not self.takes_words:
            return texts | self.fields(function(data, **texts, **options))
        words = {name: look_up(data, text, suggest) for name, text in texts.items()}
        forms = {name: word.as_form() for name, word in words.items()}
        return {**texts, **self.fields(function(data, **words, **options)), "forms": forms}

    def answers(self, data: ModelData, items: list[dict[str, str]], options: Options) -> list[Any]:
        """The JSON for each item, or its `UnknownWordError`. Suggestions cost milliseconds, so those have none."""
        found = list(self.answer_many(data, items, options)) if self.answer_many else [None] * len(items)
        if options.get("among") is not None:  # an allow-list is looked up once, and not for each item
            options = options | {"among": data.rows_of(options["among"])}
        for place in [place for place, answer in enumerate(found) if answer is None]:
            cancellation.check()
            try:
                found[place] = self.answer(data, items[place], options, suggest=False)
            except UnknownWordError as error:
                found[place] = error
        return found
