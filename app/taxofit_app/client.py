"""A small typed client, for the command line and for other services."""

import json
import time
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Concatenate, Protocol, Self, cast, overload
from urllib.parse import quote
from uuid import uuid4
from zipfile import ZipFile

import httpx2 as httpx
import numpy as np

from taxofit.choices import DEFAULT_ALIAS, DEFAULT_FORMAT, DEFAULT_SPACE, ExportFormat, SpaceName
from taxofit.errors import InputError, TaxofitError, UnavailableError
from taxofit.exports.options import Export
from taxofit.exports.targets import TARGETS
from taxofit.model import Model
from taxofit.queries.analogy import ANALOGY
from taxofit.queries.base import Query
from taxofit.queries.concepts import CONCEPT, LINK, PLACE
from taxofit.queries.entailment import ENTAILMENT
from taxofit.queries.hierarchy import HYPERNYMS, HYPONYMS
from taxofit.queries.movement import MOVEMENT
from taxofit.queries.neighbors import NEIGHBORS
from taxofit.queries.relation import RELATION
from taxofit.queries.similarity import SIMILARITY
from taxofit.queries.vector import VECTOR
from taxofit.support.arrays import Floats
from taxofit.support.atomic import expand_home, new_folder, write_file
from taxofit_app import DEFAULT_URL, schemas

_POLL_SECONDS = 0.25
_PATIENCE_SECONDS, _BUSY_SECONDS = 60, 1


class ApiError(TaxofitError):
    """The server refused a request. `problem` is its answer."""

    def __init__(self, response: httpx.Response) -> None:
        self.status = response.status_code
        try:
            self.problem = json.loads(response.read())
            super().__init__(self.problem["detail"])
        except ValueError, KeyError, TypeError:
            self.problem = {}
            super().__init__(f"The server answered {self.status}, and not as taxofit does. Check its address.")


class _Question[**Arguments, Reply](Protocol):
    """Takes what the library's method takes, or else names another `model` to ask."""

    @overload
    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Reply: ...
    @overload
    def __call__(self, *words: str, model: str | None, **options: Any) -> Reply: ...


def _question[**Arguments, Json: Mapping[str, Any]](query: Query[Arguments, Any, Json]) -> _Question[Arguments, Json]:
    def method(self: Client, /, *arguments: Any, model: str | None = None, **keywords: Any) -> Any:
        words, options = query.split(arguments, keywords)
        return self.ask(query.name, words, options | {"model": model})

    query.lend_signature(method)
    return cast(Any, method)


def _like[**Arguments, Result](
    library_method: Callable[Concatenate[Model, Arguments], Result],
) -> Callable[[Callable[..., Result]], Callable[Concatenate[Client, Arguments], Result]]:
    """Give a method the arguments and the docstring of the library's."""
    return wraps(library_method)


def _unzip(chunks: Iterable[bytes], folder: Path) -> None:
    with new_folder(folder) as draft, TemporaryFile(dir=draft) as archive:
        archive.writelines(chunks)
        ZipFile(archive).extractall(draft)


class Client:
    """A taxofit server. A query takes the arguments of `Model`'s, and gives its route's JSON.

    Args:
        url: The server's address.
        key: One of its keys, if it has any.
        model: The id or alias that queries go to, unless they name another with `model=`.
    """

    similarity = _question(SIMILARITY)
    neighbors = _question(NEIGHBORS)
    analogy = _question(ANALOGY)
    entailment = _question(ENTAILMENT)
    relation = _question(RELATION)
    hypernyms = _question(HYPERNYMS)
    hyponyms = _question(HYPONYMS)
    vectors = _question(VECTOR)
    movement = _question(MOVEMENT)
    link = _question(LINK)
    place = _question(PLACE)
    concept = concepts = _question(CONCEPT)

    def __init__(self, url: str = DEFAULT_URL, key: str | None = None, model: str = DEFAULT_ALIAS) -> None:
        self.model = model
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            self._http = httpx.Client(
                base_url=url if "://" in url else f"http://{url}",
                headers=headers,
                timeout=httpx.Timeout(300, connect=5),
            )
        except httpx.InvalidURL as error:
            raise InputError(f"{url!r} is not a server's address: {error}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def _send(self, method: str, path: str, stream: bool = False, **request: Any) -> httpx.Response:
        request["params"] = {name: value for name, value in request.get("params", {}).items() if value is not None}
        deadline = time.monotonic() + _PATIENCE_SECONDS
        try:
            while True:
                response = self._http.send(self._http.build_request(method, quote(path), **request), stream=stream)
                # A busy server soon has room again, but a full queue of jobs may not for hours.
                if response.status_code != 429 or path in ("/jobs", "/files") or time.monotonic() > deadline:
                    break
                response.close()
                time.sleep(_BUSY_SECONDS)
        except httpx.TransportError as error:
            raise UnavailableError(
                f"Cannot reach {self._http.base_url} ({error}). Is `taxofit serve` running?"
            ) from None
        if not response.is_success:
            raise ApiError(response)
        return response

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Any route, with httpx's `params`, `json` or `content`."""
        response = self._send(method, path, **request)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise ApiError(response) from None

    def upload(self, path: str | Path) -> schemas.File:
        """Store the file at `path`. The result's `source` names it in a job."""
        with expand_home(path).open("rb") as stream:
            return self.call("POST", "/files", params={"name": Path(path).name}, content=stream)

    def submit(self, embeddings: str, *, idempotency_key: str | None = None, **spec: Any) -> schemas.Job:
        """Queue a job. `spec` takes the other fields of `POST /jobs`, and a repeated `idempotency_key` is one job."""
        headers = {"Idempotency-Key": idempotency_key or uuid4().hex}
        return self.call("POST", "/jobs", json={"embeddings": embeddings, **spec}, headers=headers)

    def job(self, id: str) -> schemas.Job:
        """The job with this `id`, as it is now."""
        return self.call("GET", f"/jobs/{id}")

    def cancel(self, id: str) -> schemas.Job:
        """Stop the job with this `id`, whether it is queued or running."""
        return self.call("POST", f"/jobs/{id}/cancel")

    def watch(self, id: str) -> Iterator[schemas.Job]:
        """The job as it goes, up to its end. A server that restarts meanwhile is waited for."""
        yield (job := self.job(id))
        heard = time.monotonic()
        while job["state"] in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
            try:
                job, heard = self.job(id), time.monotonic()
            except (UnavailableError, ApiError) as error:
                if getattr(error, "status", 503) < 500 or time.monotonic() > heard + _PATIENCE_SECONDS:
                    raise
            yield job

    def wait(self, id: str) -> schemas.Job:
        """The job with this `id`, once it has ended. Look at its `state`: it may have failed."""
        *_, job = self.watch(id)
        return job

    def items(self, route: str, **filters: Any) -> Iterator[Any]:
        """Every item of `files`, `jobs`, `models` or `aliases`, page by page."""
        page = {"next": ""}
        while page["next"] is not None:
            page = self.call("GET", f"/{route}", params={"cursor": page["next"] or None, **filters})
            yield from page["items"]

    def set_alias(self, name: str, model: str) -> schemas.Alias:
        """Point the alias `name` at a `model`'s id."""
        return self.call("PUT", f"/aliases/{name}", json={"model": model})

    def roll_back(self, name: str) -> schemas.Alias:
        """Point the alias `name` at the model that it had before."""
        return self.call("POST", f"/aliases/{name}/rollback")

    def delete(self, route: str, id: str) -> None:
        """Delete the item with this `id` from a `route`: `files`, `jobs`, `models` or `aliases`."""
        self.call("DELETE", f"/{route}/{id}")

    def report(self) -> dict[str, Any]:
        """The model's inputs, losses, times, and scores before and after."""
        return self.call("GET", f"/models/{self.model}/report")

    def verify(self) -> dict[str, Any]:
        """Have the server check every byte of the model, as `taxofit.verify` does. Damage is an `ApiError` of 409."""
        return self.call("POST", f"/models/{self.model}/verify")

    @_like(Model.export)
    def export(self, path: str | Path, format: ExportFormat = DEFAULT_FORMAT, **options: Any) -> None:
        body = Export.parse(format=format, **options).model_dump(exclude_unset=True)
        response = self._send("POST", f"/models/{self.model}/export", stream=True, json=body)
        try:
            if TARGETS[format].is_folder and Path(path).suffix != ".zip":
                _unzip(response.iter_bytes(), expand_home(path))
            else:
                write_file(expand_home(path), response.iter_bytes())
        except httpx.TransportError as error:
            raise UnavailableError(f"The export was cut off ({error}). Try again.") from None
        finally:
            response.close()

    def encode(self, texts: Sequence[str] | str, *, space: SpaceName = DEFAULT_SPACE) -> Floats:
        """Vectors for `texts` in a `space`, as `Model.encode` gives them."""
        body = {"model": self.model, "input": texts, "space": space, "encoding_format": "base64"}
        rows = self.call("POST", "/v1/embeddings", json=body)["data"]
        vectors = np.array([np.frombuffer(b64decode(row["embedding"]), "<f4") for row in rows])
        return vectors[0] if isinstance(texts, str) else vectors

    def batch(self, route: str, items: Sequence[dict[str, str]], **options: Any) -> schemas.Batch[Any]:
        """Many queries of one route. An item with an unknown word gets an `error`, and the rest their answers."""
        return self.call("POST", f"/{route}", json={"model": self.model, "items": items, **options})

    def ask(self, route: str, words: dict[str, str], options: dict[str, Any]) -> Any:
        """One question, to the model in `options` or else the client's."""
        options = {"model": self.model} | {name: value for name, value in options.items() if value is not None}
        if (among := options.pop("among", None)) is not None:  # an address cannot hold a long list, or an empty one
            answer = self.batch(route, [words], among=among if isinstance(among, str) else list(among), **options)
            if "error" not in answer["results"][0]:
                return answer["results"][0] | {"model": answer["model"]}
            options["model"] = answer["model"]  # which refuses the unknown word again below, with suggestions
        return self.call("GET", f"/{route}", params=words | options)
