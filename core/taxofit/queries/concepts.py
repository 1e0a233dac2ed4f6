"""Questions whose answers are concepts."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from pydantic import Field

from taxofit.choices import DEFAULT_K, DEFAULT_SPACE
from taxofit.errors import InputError, UnknownConceptError
from taxofit.lexicon.relations import Scope
from taxofit.queries.base import Answer, KOption, Options, Query, SpaceOption, Text
from taxofit.queries.linking import Candidate, Linker
from taxofit.store.data import ModelData
from taxofit.support.collector import collector_paused
from taxofit.vectors.vocabulary import MISSING

MinScore = Annotated[float | None, Field(ge=-1, le=1, description="The least cosine.")]
Under = Annotated[str | None, Field(description="An id: only that concept and those below it.")]


class Link(NamedTuple):
    id: str
    label: str
    score: float
    matched: str  # the label or synonym that was closest
    fits: bool  # the score reaches the model's threshold; for a parent, it is likelier right than wrong


class LinkItem(TypedDict):
    id: str
    label: str
    score: float
    matched: str
    fits: bool


class LinksAnswer(Answer):
    text: str
    results: list[LinkItem]


class Concept(NamedTuple):
    id: str
    label: str
    synonyms: list[str]
    parents: list[str]  # ids
    children: list[str]
    scopes: dict[str, str]  # for each synonym: `exact`, `narrow`, `broad` or `related`
    labels: dict[str, str]  # of the parents and the children, by id


class ConceptAnswer(Answer):
    id: str
    label: str
    synonyms: list[str]
    parents: list[str]
    children: list[str]
    scopes: dict[str, str]
    labels: dict[str, str]


def link(
    data: ModelData,
    text: Text,
    k: KOption = DEFAULT_K,
    *,
    min_score: MinScore = None,
    under: Under = None,
    space: SpaceOption = DEFAULT_SPACE,
) -> list[Link]:
    """The concepts that a text names, best first, from your own lexicons or else from the dictionaries.

    The score is the cosine with the closest label. `fits` is false where it is no higher than unrelated texts get.
    """
    return link_many(data, [text], k, min_score, under, space)[0]


@collector_paused()
def link_many(
    data: ModelData, texts: Sequence[str], k: int, min_score: float | None, under: str | None, space: str
) -> list[list[Link]]:
    linker = _linker(data, space) if under is None else _linker(data, space).under(_find(data, under))
    inside = None if under is None else set(data.concepts.at_or_below(_find(data, under)).tolist())
    nearest = linker.nearest(data.encoder(space).encode(texts), k)
    least, threshold = -1 if min_score is None else min_score, data.manifest["link_thresholds"][space]
    links = []
    for named, near in zip(_named(data, texts), nearest, strict=True):
        if named := [each for each in named if inside is None or each.concept in inside]:
            first = {each.concept for each in named}
            near = [*named, *(each for each in near if each.concept not in first)][:k]
        links.append([each for each in near if each.score >= least])
    return _as_links(data, links, threshold)


def place(data: ModelData, text: Text, k: KOption = DEFAULT_K) -> list[Link]:
    """The likeliest parents of a new term, each with its probability among the candidates."""
    linker = _linker(data, DEFAULT_SPACE)
    if not data.concepts.has_hierarchy:
        raise InputError("This model's concepts have no parents, so a term cannot be placed. Fit it with a hierarchy.")
    selves = [{each.concept for each in next(_named(data, [text]))}]
    return _as_links(data, linker.parents(data.encoder(DEFAULT_SPACE).encode([text]), k, selves), 0.5)[0]


def concept(data: ModelData, id: Text) -> Concept:
    """A concept's label, its synonyms with their scopes, and the ids of its parents and its children."""
    concepts, number = data.concepts, _find(data, id)
    label = concepts.label(number)
    scopes = {data.graph.terms[term]: Scope(int(scope)).label for term, scope in concepts.labels.weighted(number)}
    scopes.pop(label, None)
    parents, children = concepts.parents(number), concepts.children(number)
    labels = {concepts.id(other): concepts.label(other) for other in [*parents, *children]}
    above, below = (list(map(concepts.id, others)) for others in (parents, children))
    return Concept(concepts.id(number), label, list(scopes), above, below, scopes, labels)


def _linker(data: ModelData, space: str) -> Linker:
    if not len(data.graph):
        raise InputError(
            "This model has no concepts: it has no lexicon, or an earlier release fitted it. Fit it again."
        )
    return Linker.of(data, data.space(space).name)


def _find(data: ModelData, id: str) -> int:
    if (number := data.concepts.find(id)) == MISSING:
        raise UnknownConceptError(id)
    return number


def _named(data: ModelData, texts: Sequence[str]) -> Iterator[list[Candidate]]:
    """The concepts whose id or exact label each text is. They need no vector, and come before any that only ties."""
    concepts, graph = data.concepts, data.graph
    for text, is_term, is_id in zip(
        texts, graph.terms.has_spelling(texts), concepts.ids.has_spelling(texts), strict=True
    ):
        found: dict[int, int] = {}
        if is_id:
            found[concepts.find(text)] = int(graph.preferred[concepts.find(text)])
        for term in sorted(graph.terms.spellings(text), key=lambda term: graph.terms[term] != text) if is_term else ():
            # A mention that is an everyday word is not the abbreviation that is spelled like it.
            if (
                graph.terms[term] == text
                or graph.term_rows[term] != MISSING
                or text not in data.language.function_words
            ):
                for sense, _ in sorted(graph.senses.weighted(term), key=lambda sense: -sense[1]):
                    if graph.from_user[sense] or not concepts.are_users:
                        found.setdefault(int(concepts.leaders[sense]), term)
        yield [Candidate(number, 1.0, term) for number, term in found.items()]


def _as_links(data: ModelData, found: list[list[Candidate]], threshold: float) -> list[list[Link]]:
    concepts, flat = data.concepts, [each for some in found for each in some]
    names = {number: (concepts.id(number), concepts.label(number)) for number in {each.concept for each in flat}}
    terms = {term: data.graph.terms[term] for term in {each.term for each in flat} - {MISSING}}
    return [
        [Link(*names[number], score, terms.get(term, ""), score >= threshold) for number, score, term in some]
        for some in found
    ]


def _as_fields(links: list[Link]) -> dict[str, Any]:
    return {"results": [each._asdict() for each in links]}


def _answer_mentions(data: ModelData, items: list[dict[str, str]], options: Options) -> list[Any]:
    found = link_many(data, [item["text"] for item in items], **options)
    return [item | _as_fields(links) for item, links in zip(items, found, strict=True)]


def _describe(answer: ConceptAnswer) -> str:
    lines = [f"{answer['id']} {answer['label']}"]
    lines += [f"  {scope} synonym: {synonym}" for synonym, scope in answer["scopes"].items()]
    for role, ids in ("parent", answer["parents"]), ("child", answer["children"]):
        lines += [f"  {role}: {id} {answer['labels'][id]}" for id in ids]
    return "\n".join(lines)


LINK = Query(
    "link",
    link,
    examples=("small head",),
    answer_type=LinksAnswer,
    fields=_as_fields,
    is_slow=lambda options: options["under"] is not None or options["space"] != DEFAULT_SPACE,
    answer_many=_answer_mentions,
)
PLACE = Query(
    "place", place, examples=("Ureteral polyp",), answer_type=LinksAnswer, fields=_as_fields, is_slow=lambda _: True
)
CONCEPT = Query(
    "concepts", concept, examples=("HP:0000252",), answer_type=ConceptAnswer, fields=Concept._asdict, summary=_describe
)
