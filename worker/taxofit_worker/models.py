"""Published models, and the aliases that name them."""

import re
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from taxofit.choices import DEFAULT_ALIAS
from taxofit.errors import InputError, NotFoundError
from taxofit.model import Model, data_of, load
from taxofit.pipeline.spec import ALIAS_PATTERN
from taxofit.store.verification import Verification, verify
from taxofit.support.atomic import replacing
from taxofit_worker.database import Database, find
from taxofit_worker.errors import ConflictError
from taxofit_worker.tables import Now, aliases, models, new_id

MODEL_ID = re.compile(r"([0-9a-f]{21})-(\d+)")


def summarise(model: Model) -> dict[str, Any]:
    """What a list of models shows, so that it need open none."""
    report = model.report
    return {
        "method": report["method"],
        "embeddings": report["embeddings"]["name"],
        "lexicons": [lexicon["name"] for lexicon in report["lexicons"]],
        "words": data_of(model).manifest["words"],
        "dimensions": data_of(model).manifest["dimensions"],
        "scores": {
            name: {when: score[when] for when in ("before", "after")} for name, score in report["scores"].items()
        },
    }


def add_model(connection: Connection, id: str, job: str | None, summary: dict[str, Any], alias: str | None) -> None:
    """The first model becomes the default. A later one takes an alias only when asked to."""
    first = connection.execute(select(models.c.id).limit(1)).first() is None
    connection.execute(insert(models).values(id=id, job=job, summary=summary, created_at=Now()))
    for name in filter(None, {alias, DEFAULT_ALIAS if first else None}):
        _point(connection, name, id)


def adopt(database: Database, folder: Path, alias: str | None) -> tuple[str, Verification]:
    """Publish a copy of a model that was fitted outside the service. Returns its id, and what was verified."""
    check_alias(alias)
    verify(folder)  # so that the error names the folder that needs restoring
    model, id = load(folder), f"{new_id()}-0"
    # Until it is verified the copy is a draft, which is cleared away if this process is killed.
    with replacing(copy := database.settings.models_dir / id) as draft:
        model.save(draft)
        verification = verify(draft)
    try:
        with database.write() as connection:
            add_model(connection, id, None, summarise(model), alias)
    except BaseException:
        database.remove_unless_recorded(models, id, copy)
        raise
    return id, verification


def verify_model(database: Database, id: str) -> Verification:
    """It may take seconds, so call it before taking the write lock."""
    return verify(database.settings.models_dir / database.get(models, id)["id"])


def delete_model(database: Database, id: str) -> None:
    def change(connection: Connection) -> None:
        find(connection, models, id)
        if names := connection.execute(select(aliases.c.name).where(aliases.c.model == id)).scalars().all():
            raise ConflictError(f"Model {id} is in use by the alias {', '.join(names)}. Move or delete that first.")
        connection.execute(delete(models).where(models.c.id == id))

    database.free_space(change, database.settings.models_dir / id)


def check_alias(name: str | None) -> None:
    if name is not None and (MODEL_ID.fullmatch(name) or not re.fullmatch(ALIAS_PATTERN, name)):
        raise InputError(
            f"{name!r} cannot be an alias. Use up to 64 letters, digits, `.`, `_` or `-`, and not a model's id."
        )


def _point(connection: Connection, name: str, model: str) -> RowMapping:
    try:
        current = find(connection, aliases, name)["model"]
    except NotFoundError:
        connection.execute(insert(aliases).values(name=name, model=model))
    else:
        if current != model:
            connection.execute(update(aliases).where(aliases.c.name == name).values(model=model, previous=current))
    return find(connection, aliases, name)


def set_alias(database: Database, name: str, model: str) -> RowMapping:
    check_alias(name)
    verify_model(database, model)
    with database.write() as connection:
        return _point(connection, name, find(connection, models, model)["id"])


def roll_back(database: Database, name: str) -> RowMapping:
    if (previous := database.get(aliases, name)["previous"]) is None:
        raise ConflictError(f"The alias {name} has no earlier model to go back to.")
    verify_model(database, previous)
    with database.write() as connection:
        if find(connection, aliases, name)["previous"] != previous:
            raise ConflictError(f"The alias {name} changed while its earlier model was verified. Look at it again.")
        return _point(connection, name, previous)


def delete_alias(database: Database, name: str) -> None:
    def change(connection: Connection) -> None:
        find(connection, aliases, name)
        connection.execute(delete(aliases).where(aliases.c.name == name))

    database.free_space(change)
