"""Everything that a job can be told. HTTP, the commands, the library and the web form all use it."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError, model_validator

from taxofit.choices import DEFAULT_BENCHMARKS, DEFAULT_METHOD, ENCODER_BENCHMARKS, Device, MethodName, Pooling
from taxofit.errors import InputError, explain
from taxofit.lexicon.options import ReadAs
from taxofit.methods import METHODS
from taxofit.methods.base import Method
from taxofit.resources.catalogue import catalogue

Source = Annotated[str, Field(min_length=1, max_length=1024, pattern=r"^[^\x00]+$")]
ALIAS_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
# The hub's client makes cache paths of both parts, so no segment may be empty or start with a dot.
_SEGMENT = r"\w[\w.-]{0,95}"
_HUB_MODEL = re.compile(rf"hf:({_SEGMENT}(?:/{_SEGMENT})?)(?:@({_SEGMENT}(?:/{_SEGMENT}){{0,3}}))?", re.ASCII)


class HubModel(NamedTuple):
    repository: str
    revision: str | None  # a branch, a tag or a commit


def hub_model(source: str) -> HubModel:
    """The parts of `hf:ORG/MODEL@REVISION`."""
    match = _HUB_MODEL.fullmatch(source)
    if not match or ".." in source:
        raise ValueError("embeddings: a transformer is named as hf:ORG/MODEL or hf:ORG/MODEL@REVISION")
    return HubModel(match[1], match[2])


class LexiconFile(ReadAs):
    """A lexicon, with what would otherwise be guessed about it."""

    source: Source


_Lexicon = Annotated[
    Annotated[Source, Tag("name")] | Annotated[LexiconFile, Tag("file")],
    Discriminator(lambda value: "file" if isinstance(value, dict | LexiconFile) else "name"),
]


class JobSpec(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"embeddings": "hf:sentence-transformers/all-MiniLM-L6-v2"}]}
    )

    embeddings: Source = Field(description="A catalogue name, `hf:ORG/MODEL[@REVISION]`, or a file.")
    lexicons: list[_Lexicon] | None = Field(
        None,
        max_length=32,
        description="Catalogue names or files. Later ones win conflicts. The wordnet of `language` if absent.",
    )
    method: MethodName = DEFAULT_METHOD
    params: dict[str, bool | int | float | str] = Field({}, description="The method's own; see `GET /methods`.")
    seed: int = Field(0, ge=0, lt=2**32)
    device: Device = "auto"
    benchmarks: list[Source] = Field(list(DEFAULT_BENCHMARKS), max_length=32, description="Catalogue names or files.")
    alias: str | None = Field(None, pattern=ALIAS_PATTERN, description="An alias for the finished model to take.")
    dry_run: bool = Field(False, description="Only report what was read, matched, missing and in conflict.")

    max_words: int | None = Field(None, ge=1, le=2**31, description="Keep only the first words of the embeddings.")
    member: Source | None = Field(None, description="The file to read in a zip that has several.")
    language: str = Field(
        "en",
        pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})?$",
        description="Of the whole job: its words, labels and default lexicon.",
    )

    layer: int | None = Field(
        None,
        ge=-256,
        le=256,
        description="`hf:` only: 0 is the input embeddings, -1 the last layer. The last if absent.",
    )
    pooling: Pooling = Field(
        "auto",
        description="`hf:` only: `model` is the vector that sentence-transformers gives. The others are the mean "
        "of the word's pieces or of all tokens, or its first or last piece. `auto` is `model` for a "
        "sentence-transformers model with no `layer` or `sentences`, and otherwise `word`.",
    )
    words: Source | None = Field(None, description="`hf:` only: a file of words, one to a line, as the vocabulary.")
    sentences: Source | None = Field(
        None, description="`hf:` only: a text to average each word in or, for df-encoder, to train on and protect."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        method = METHODS[self.method]
        if unknown := sorted(set(self.params) - set(method.model_fields)):
            raise ValueError(f"{self.method} has no parameter {unknown[0]!r}. It has {', '.join(method.model_fields)}")
        try:
            self.configured_method()
        except ValidationError as error:
            raise ValueError(f"params.{explain(error.errors()[:1])}") from None
        if self.embeddings.startswith("hf:"):
            hub_model(self.embeddings)
        if (code := self.language.lower().split("-")[0]) != "en" and self.benchmarks == list(DEFAULT_BENCHMARKS):
            self.benchmarks = [
                name for name, entry in catalogue()["benchmarks"].items() if entry.get("language") == code
            ]
        if method.tunes_encoder:
            self._check_tuning()
        elif self.pooling == "model" and (self.layer not in (None, -1) or self.sentences):
            raise ValueError("pooling: `model` encodes each word alone, with every layer. Drop `layer` and `sentences`")
        if (self.words or self.sentences) and not self.embeddings.startswith("hf:"):
            raise ValueError("`words` and `sentences` are for hf: sources only")
        self._check_lexicons()
        return self

    def _check_lexicons(self) -> None:
        if self.lexicons == [] and self.method != "none":
            raise ValueError("lexicons: name at least one, or leave the list out to use WordNet")
        for each in self.lexicon_files():
            if each.source in catalogue()["lexicons"] and each != LexiconFile(source=each.source):
                raise ValueError(f"lexicons: {each.source} is from the catalogue, which knows how to read it")

    def _check_tuning(self) -> None:
        if not self.embeddings.startswith("hf:"):
            raise ValueError(f"{self.method} tunes a transformer, so `embeddings` must be hf:ORG/MODEL")
        if self.pooling not in ("auto", "model") or self.layer not in (None, -1):
            raise ValueError(f"{self.method} keeps the model's own pooling. Drop `pooling` and `layer`")
        if self.configured_method().disjoint:
            raise ValueError(f"params.disjoint: {self.method} cannot keep words out of its sentences")
        if self.benchmarks == list(DEFAULT_BENCHMARKS):
            self.benchmarks = list(ENCODER_BENCHMARKS)

    @classmethod
    def parse(cls, **fields: Any) -> Self:
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(f"{explain(error.errors())}.") from None

    def configured_method(self) -> Method:
        entries = (catalogue()["lexicons"].get(each.source, {}) for each in self.lexicon_files())
        suited = {name: value for entry in entries for name, value in entry.get("params", {}).items()}
        return METHODS[self.method].model_validate(suited | self.params if self.method == "df-plus" else self.params)

    def resolved(self) -> dict[str, Any]:
        """With every default spelled out, so that a later release can repeat the run."""
        return self.model_dump(exclude={"alias", "dry_run"}) | {"params": self.configured_method().model_dump()}

    def lexicon_files(self) -> list[LexiconFile]:
        return [LexiconFile(source=each) if isinstance(each, str) else each for each in self.lexicons or []]

    def files(self) -> list[str]:
        """The sources that are the user's own, and neither in the catalogue nor on the hub."""
        known = catalogue()
        builtin = self.embeddings in known["vectors"] or self.embeddings.startswith("hf:")
        return [
            *([] if builtin else [self.embeddings]),
            *(each.source for each in self.lexicon_files() if each.source not in known["lexicons"]),
            *(name for name in self.benchmarks if name not in known["benchmarks"]),
            *filter(None, [self.words, self.sentences]),
        ]
