"""The shapes of the API's answers, but for those of queries, which each query declares."""

from typing import Any, Literal, NotRequired, TypedDict

FileKind = Literal["vectors", "lexicon", "text"]
State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Problem(TypedDict):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    suggestions: NotRequired[list[str]]


class Failed(TypedDict):
    error: Problem


class Batch[Item](TypedDict):
    model: str
    results: list[Item | Failed]


class File(TypedDict):
    id: str
    source: str
    name: str
    kind: FileKind | None
    bytes: int
    sha256: str
    created: str


class Job(TypedDict):
    id: str
    state: State
    stage: str | None
    progress: float
    losses: list[float]
    attempts: int
    spec: dict[str, Any]
    model: str | None
    query_url: str | None
    is_default: bool
    result: dict[str, Any] | None
    error: str | None
    created: str
    finished: str | None


class ModelInfo(TypedDict):
    id: str
    job: str | None
    aliases: list[str]
    method: str
    embeddings: str
    lexicons: list[str]
    words: int
    dimensions: int
    scores: dict[str, dict[str, float | None]]
    created: str


class Alias(TypedDict):
    name: str
    model: str
    previous: str | None


class Page[Item](TypedDict):
    items: list[Item]
    next: str | None
