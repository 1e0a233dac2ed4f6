"""OpenAI's embeddings route, so that its client and the frameworks built on it need only another `base_url`."""

from base64 import b64encode
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

import orjson
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, field_validator

from taxofit.choices import DEFAULT_ALIAS, DEFAULT_SPACE, LONGEST_TEXT, SpaceName
from taxofit.errors import InputError
from taxofit.store.data import ModelData
from taxofit_app.api.batches import SMALL_BODY, answered_by, check_batch, parsed, read_body
from taxofit_app.api.service import service

router = APIRouter(tags=["texts"])


class EmbeddingsRequest(BaseModel):
    input: str | Annotated[list[str], Field(fail_fast=True)] = Field(
        description="A text, or a list of them.", examples=[["a red sofa"]]
    )
    model: str = Field(DEFAULT_ALIAS, description="An id or an alias.")
    encoding_format: Literal["float", "base64"] | None = "float"
    dimensions: int | None = Field(None, description="Only the model's own number is accepted.")
    space: SpaceName = DEFAULT_SPACE

    @field_validator("input", mode="before")
    @classmethod
    def _is_text(cls, given: Any) -> Any:
        if isinstance(given, list) and given and isinstance(given[0], int | list):
            raise ValueError(
                "send text, and not the token ids of another model. In LangChain, set check_embedding_ctx_length=False"
            )
        return given


class Embedding(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str


class EmbeddingList(TypedDict):
    object: Literal["list"]
    data: list[Embedding]
    model: str
    usage: dict[str, int]


def _described(body: EmbeddingsRequest) -> None:
    """One unit vector for each text. `usage` counts words, since nothing is billed."""


async def _embeddings(request: Request) -> Response:
    content, running = await read_body(request), service(request)

    def parse_and_answer() -> Response:
        body = parsed(request, content, EmbeddingsRequest)
        return _answer(request, *running.models.open(body.model), body)

    if len(content) > SMALL_BODY:
        return await running.heavy.run(request, parse_and_answer)
    body = parsed(request, content, EmbeddingsRequest)
    id, data = await running.models.get(body.model)
    answer = partial(_answer, request, id, data, body)
    # A bag of tokens encodes this little in less time than a hop to a thread takes.
    return await running.light.run(request, answer) if data.has_transformer else answer()


def _answer(request: Request, id: str, data: ModelData, body: EmbeddingsRequest) -> Response:
    texts = [body.input] if isinstance(body.input, str) else body.input
    if body.dimensions not in (None, width := data.space(body.space).vectors.shape[1]):
        raise InputError(f"This model's vectors have {width} dimensions, and cannot be cut. Leave `dimensions` out.")
    check_batch(request, len(texts), dimensions=width)
    vectors = data.encoder(body.space).encode(texts)
    rows = [b64encode(vector.data).decode() for vector in vectors] if body.encoding_format == "base64" else vectors
    words = sum(len(text[:LONGEST_TEXT].split()) for text in texts)
    answer = {
        "object": "list",
        "data": [{"object": "embedding", "index": index, "embedding": row} for index, row in enumerate(rows)],
        "model": id,
        "usage": {"prompt_tokens": words, "total_tokens": words},
    }
    return Response(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


router.add_api_route(
    "/v1/embeddings",
    _described,
    methods=["POST"],
    name="embeddings",
    response_model=EmbeddingList,
    route_class_override=answered_by(_embeddings),
)
