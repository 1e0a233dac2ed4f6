"""Options that several commands share. Defaults live in the job spec, so here they are None."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from taxofit import choices
from taxofit.errors import InputError

if TYPE_CHECKING:
    from taxofit_app.client import Client


def one_of(names: Any, default: str | None = None) -> str:
    """The names of a `Literal`, for a help text. The library checks the value, as it does for every caller."""
    *others, last = (f"{name} (the default)" if name == default else name for name in get_args(names))
    return f"{', '.join(others)} or {last}."


Embeddings = Annotated[str, Argument(help="A vector file, a catalogue name, or `hf:ORG/MODEL`.")]
ModelArgument = Annotated[str, Argument(help="A model folder; with --server, an id or an alias.")]
Lexicons = Annotated[
    list[str] | None,
    Option(
        "--lexicon",
        help="A catalogue name or a file; the language's wordnet if absent. Repeatable. To replace a guess, add to it: "
        "`pairs.txt,relation=antonym,encoding=cp1251,columns=1:word+3:other`. Also `format`, `member` and `thesaurus`.",
    ),
]
Benchmarks = Annotated[list[str] | None, Option("--benchmark", help="A catalogue name or a file. Repeatable.")]
Parameters = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter of the method. Repeatable.")
]
Device = Annotated[str | None, Option(help=one_of(choices.Device))]
MaxWords = Annotated[int | None, Option(help="Keep only the first words.")]
Member = Annotated[str | None, Option(help="The file to read in a zip that has several.")]
Language = Annotated[str | None, Option(help="Of the whole job, such as `it`. English if absent.")]
Words = Annotated[str | None, Option(help="`hf:` only: a file of words, one to a line.")]
Sentences = Annotated[
    str | None, Option(help="`hf:` only: a text to average each word in or, for df-encoder, to train on and protect.")
]
Server = Annotated[str | None, Option(metavar="URL", help="Use a running server. Its key is read from TAXOFIT_KEY.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Space = Annotated[str | None, Option(help=one_of(choices.SpaceName, choices.DEFAULT_SPACE))]
K = Annotated[int | None, Option("-k", "--k", help="How many results.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def parse_value(text: str) -> Any:
    try:
        return json.loads(text.lower())
    except ValueError:
        return text


def split_settings(settings: list[str] | None) -> dict[str, str]:
    for setting in settings or []:
        if "=" not in setting:
            raise InputError(f"--set takes NAME=VALUE, as in --set epochs=5, and not {setting!r}.")
    return {
        name.strip().replace("-", "_"): value for name, _, value in (each.partition("=") for each in settings or [])
    }


def parse_lexicons(arguments: list[str] | None) -> list[Any] | None:
    return list(map(_lexicon, arguments)) if arguments else None


def _lexicon(argument: str) -> str | dict[str, Any]:
    source, *settings = re.split(r",(?=[a-z]+=)", argument)
    if not settings or Path(argument).is_file():
        return argument
    stated: dict[str, Any] = split_settings(settings)
    if "columns" in stated:
        stated["columns"] = dict(column.rpartition(":")[::2] for column in stated["columns"].split("+"))
    return stated | {"source": source}


def connect(server: str, model: str = choices.DEFAULT_ALIAS) -> Client:
    from taxofit_app.client import Client

    return Client(server, os.environ.get("TAXOFIT_KEY"), model)


def terms_in(path: str | None) -> list[str] | None:
    from taxofit.support.delimited import read_terms
    from taxofit.support.unpacking import UserFile

    return read_terms(UserFile.of(path)) if path else None
