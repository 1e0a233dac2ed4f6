"""Many questions to a request. An unknown word fails its own item, and not the batch."""

from collections.abc import Callable
from math import isnan
from typing import Annotated, Any, Generic

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from taxofit.choices import DEFAULT_ALIAS, DEFAULT_K, DEFAULT_SPACE, AnalogyMethod, RelationName, SpaceName
from taxofit.errors import LimitError, UnknownWordError
from taxofit.model.model import Model
from taxofit_app import schemas
from taxofit_app.answers import Answers
from taxofit_app.api.problems import problem_of
from taxofit_app.api.routes.queries import LONGEST_WORD, MinScore, check_k
from taxofit_app.api.service import json_response, service

router = APIRouter(tags=["batches"])

Word = Annotated[str, Field(min_length=1, max_length=LONGEST_WORD, examples=["tiger"])]


class OneWord(TypedDict):
    word: Word


class TwoWords(TypedDict):
    a: Word
    b: Word


class ThreeWords(TwoWords):
    c: Word


class RankedWords(TypedDict):
    hyponym: Word
    hypernym: Word


class Questions(BaseModel, Generic[schemas.Item]):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    items: list[schemas.Item] = Field(fail_fast=True)
    model: str = DEFAULT_ALIAS


class InSpace(Questions[schemas.Item], Generic[schemas.Item]):
    space: SpaceName = DEFAULT_SPACE


class TopK(Questions[schemas.Item], Generic[schemas.Item]):
    k: int = Field(DEFAULT_K, ge=1)


class NeighborQuestions(TopK[OneWord]):
    space: SpaceName = DEFAULT_SPACE
    min_score: MinScore = None
    relation: RelationName | None = None
    among: list[str] | None = Field(None, description="An allow-list.")
    include_antonyms: bool = False
    exact: bool = False


class AnalogyQuestions(TopK[ThreeWords]):
    method: AnalogyMethod = "auto"
    space: SpaceName | None = None
    exact: bool = False


def _open(request: Request, batch: Questions[Any]) -> tuple[str, Model]:
    settings, k = service(request).settings, getattr(batch, "k", 1)
    check_k(request, k)
    if len(batch.items) > settings.max_batch:
        raise LimitError("The batch", settings.max_batch, "items", "max_batch", "Split it")
    if len(batch.items) * k > settings.max_batch_results:
        raise LimitError(
            "The batch's size times k", settings.max_batch_results, "results", "max_batch_results", "Split it"
        )
    return service(request).shelf.open(batch.model)


def _try(ask: Callable[..., Any], model: Model, item: Any, options: dict[str, Any]) -> Any:
    try:
        return ask(Answers(model, suggest=False), **item, **options)
    except UnknownWordError as error:
        return {"error": problem_of(error)}


def _answer(request: Request, batch: Questions[Any], ask: Callable[..., Any]) -> Response:
    id, model = _open(request, batch)
    options = {name: value for name, value in batch if name not in ("items", "model")}
    if options.get("among") is not None:
        options["among"] = model.rows_of(options["among"])
    return json_response({"model": id, "results": [_try(ask, model, item, options) for item in batch.items]})


@router.post("/similarity", response_model=schemas.Batch[schemas.Similarity])
def similarities(request: Request, batch: InSpace[TwoWords]) -> Response:
    """Only an item whose words were not found exactly as given has `forms`."""
    id, model = _open(request, batch)
    items: list[Any] = batch.items
    scores = model.exact_similarities([item["a"] for item in items], [item["b"] for item in items], batch.space)
    for place, score in enumerate(scores.tolist()):
        if isnan(score):
            items[place] = _try(Answers.similarity, model, items[place], {"space": batch.space})
        else:
            items[place]["similarity"] = score
    return json_response({"model": id, "results": items})


@router.post("/neighbors", response_model=schemas.Batch[schemas.Neighbors])
def many_neighbors(request: Request, batch: NeighborQuestions) -> Response:
    return _answer(request, batch, Answers.neighbors)


@router.post("/analogy", response_model=schemas.Batch[schemas.Analogy])
def analogies(request: Request, batch: AnalogyQuestions) -> Response:
    return _answer(request, batch, Answers.analogy)


@router.post("/entailment", response_model=schemas.Batch[schemas.Entailment])
def entailments(request: Request, batch: InSpace[RankedWords]) -> Response:
    return _answer(request, batch, Answers.entailment)


@router.post("/relation", response_model=schemas.Batch[schemas.Relation])
def relations(request: Request, batch: Questions[TwoWords]) -> Response:
    return _answer(request, batch, Answers.relation)


@router.post("/hypernyms", response_model=schemas.Batch[schemas.Neighbors])
def many_hypernyms(request: Request, batch: TopK[OneWord]) -> Response:
    return _answer(request, batch, Answers.hypernyms)


@router.post("/hyponyms", response_model=schemas.Batch[schemas.Neighbors])
def many_hyponyms(request: Request, batch: TopK[OneWord]) -> Response:
    return _answer(request, batch, Answers.hyponyms)


@router.post("/vectors", response_model=schemas.Batch[schemas.Vector])
def many_vectors(request: Request, batch: InSpace[OneWord]) -> Response:
    return _answer(request, batch, Answers.vectors)
