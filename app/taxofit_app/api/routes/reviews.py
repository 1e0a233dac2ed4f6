"""Answers that a person reads and then takes away as a file: links to concepts, and suggested rules."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from taxofit.exports import solr
from taxofit.exports.options import Export
from taxofit.exports.sssom import mappings
from taxofit.exports.suggestions import suggest
from taxofit.exports.synonym_rules import synonym_rules, with_accepted
from taxofit.lexicon.formats.review_table import Suggestion, review_table
from taxofit.queries.concepts import LINK
from taxofit_app.api.batches import check_batch
from taxofit_app.api.service import Heavy, attachment, service

router = APIRouter(tags=["reviews"])

_FILE: dict[int | str, Any] = {200: {"content": {"text/plain": {}, "text/csv": {}, "text/tab-separated-values": {}}}}
_TERMS = "The words of your documents. Common words if absent."


class SuggestedRule(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    word: str
    other: str
    relation: Literal["synonym", "hyponym"]
    score: float
    source: Literal["dictionary", "vectors"]
    doubt: str = Field(pattern=r"^([a-z][\w ,'-]*)?$")


class Review(BaseModel):
    format: Literal["solr", "lexicon"]
    terms: list[str] | None = Field(None, description=_TERMS)
    accepted: list[SuggestedRule] = []
    rejected: list[SuggestedRule] = []


@router.post("/models/{id}/mappings", response_class=Response, responses=_FILE)
async def link_to_file(
    request: Request, id: str, texts: Annotated[list[str], Body(embed=True)], place: Heavy
) -> Response:
    """Each text's best concept, as SSSOM."""
    check_batch(request, len(texts))
    _, data = await service(request).models.get(id)

    def table() -> bytes:
        answers = LINK.answers(data, [{"text": text} for text in texts], LINK.checked({"k": 1})) if texts else []
        return mappings(texts, [answer["results"] for answer in answers])

    return attachment(await place.run(table), "mappings.sssom.tsv", "text/tab-separated-values")


@router.post("/models/{id}/suggestions", response_model=list[SuggestedRule])
async def suggestions(
    request: Request,
    id: str,
    place: Heavy,
    terms: Annotated[list[str] | None, Body(embed=True, description=_TERMS)] = None,
) -> Any:
    """The rows of the `suggestions` export."""
    _, data = await service(request).models.get(id)
    return [each._asdict() for each in await place.run(lambda: suggest(data, Export(terms=terms)))]


@router.post("/models/{id}/rules", response_class=Response, responses=_FILE)
async def reviewed_rules(request: Request, id: str, review: Review, place: Heavy) -> Response:
    """`solr` is the model's rules and the accepted ones. `lexicon` is the decisions, for the next fit."""
    check_batch(request, len(review.accepted) + len(review.rejected))
    _, data = await service(request).models.get(id)
    accepted, rejected = ([Suggestion(**vars(each)) for each in some] for some in (review.accepted, review.rejected))
    if review.format == "lexicon":
        table = review_table([*accepted, *(each._replace(relation="forbidden") for each in rejected)])
        return attachment(table, "reviewed.csv", "text/csv")

    def text() -> bytes:
        rules = with_accepted(synonym_rules(data, Export(terms=review.terms)), (each[:3] for each in accepted))
        return "".join(f"{line}\n" for line in solr.lines(rules)).encode()

    return attachment(await place.run(text), "synonyms.txt", "text/plain")
