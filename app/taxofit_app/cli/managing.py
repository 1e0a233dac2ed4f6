"""The commands that look after a server's models, aliases, jobs and files."""

from typing import Annotated, Literal

from typer import Argument

from taxofit_app import DEFAULT_URL
from taxofit_app.cli import options
from taxofit_app.cli.display import print_json, print_table
from taxofit_app.cli.options import connect

_COLUMNS = {
    "models": ["id", "aliases", "method", "embeddings", "lexicons", "words", "created"],
    "aliases": ["name", "model", "previous"],
    "jobs": ["id", "state", "stage", "model", "created", "error"],
    "files": ["id", "name", "bytes", "created"],
}


def list_(
    kind: Annotated[Literal["models", "aliases", "jobs", "files"], Argument()] = "models",
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """List a server's models, aliases, jobs or files."""
    items = list(connect(server or DEFAULT_URL).items(kind))
    if as_json:
        return print_json(items)
    print_table(_COLUMNS[kind], [[item[column] for column in _COLUMNS[kind]] for item in items])


def alias(
    name: str, model: Annotated[str, Argument(help="An id or another alias.")], server: options.Server = None
) -> None:
    """Point an alias at a model. Queries that name no model go to `default`."""
    print(f"{name} is now {connect(server or DEFAULT_URL).set_alias(name, model)['model']}.")


def rollback(name: str, server: options.Server = None) -> None:
    """Point an alias at the model that it had before."""
    print(f"{name} is {connect(server or DEFAULT_URL).roll_back(name)['model']} again.")


def delete(kind: Literal["model", "alias", "job", "file"], id: str, server: options.Server = None) -> None:
    """Delete a server's model, alias, job or file. One that is in use is refused."""
    connect(server or DEFAULT_URL).delete("aliases" if kind == "alias" else f"{kind}s", id)
    print(f"Deleted the {kind} {id}.")
