"""Work out what each column of a table holds."""

import re
from collections import Counter
from typing import NamedTuple

from taxofit.lexicon.options import ROLES
from taxofit.lexicon.relations import Relation
from taxofit.lexicon.rules import meaning_of, names_relation
from taxofit.support.delimited import Row, to_number

Roles = dict[int, str]  # for each column that is read, one of ROLES or a relation's name

TITLE_ROWS = 10
_SAMPLE = 100
_PLAINLY_HEADINGS = re.compile(
    r"(?i)(word|term|concept|w)[ _]?[2b]\b|source\W+target|(other|second|related)[ _]?(word|term)|\bword\W+other\b"
)
_PLAINLY_RELATION = re.compile(r"(?i)n[iy]e?m|ним|^syn$|^hyp|is[ _-]?a$|part[ _-]?of|broader|narrower|forbid|[词語]")
_SECOND = re.compile(r"(?i)(2|\bb|_b)$|^(target|to|object|tail|second|other)")
_RANKS = {"hypernym", "hyponym"}
_HEADINGS = {
    "word": r"(word|term|w|concept|phrase|label|entity|lemma)[12ab]?|[ab]|first|second|other|left|right"
    r"|source|target|from|to|subject|object|head|tail|(first|second|other|related)(word|term)"
    r"|(head|key|main|base)(word|term)|(preferred|canonical)(term|label|name|form)?|name",
    "relation": r"rel(ation(ship)?)?(type)?|type|kind|predicate|label",
    "weight": r"weight|strength|confidence",
    "margin": r"margin",
    "alias": r"alias(es)?|variants?|alternatives?|alt(ernat(iv)?e)?(label|name|term)s?|abbreviations?|acronyms?",
    "spare": r"(\w*id|no|nr|index|unnamed\d*|pos|partofspeech|notes?|comments?|definition|meaning|examples?|description"
    r"|category|lang(uage)?|score|count|freq(uency)?|status|date|author|url)?",
}


class Table(NamedTuple):
    roles: Roles
    header: list[str]  # empty if there is none
    body: list[Row]


def _places(header: list[str], kind: str) -> list[int]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    return [place for place, name in enumerate(names) if re.fullmatch(_HEADINGS[kind], name)]


def _named_relations(header: list[str]) -> Roles:
    """The columns with headings such as `antonym`, `Synonym 2` or `synonyms (comma separated)`."""
    names = [re.sub(r"(?i)\(.*\)|[\d#:.]|[ _]?(terms?|words?|list)$", "", cell) for cell in header]
    named = {place: meaning.label for place, name in enumerate(names) if (meaning := meaning_of(name)) is not None}
    return dict.fromkeys(_places(header, "alias"), Relation.SYNONYM.label) | named


def _header_roles(header: list[str], file_relation: str | None) -> Roles | None:
    """Read a row as a header. Headings are words too, so one that could as well be data is not taken for one."""
    roles = {places[0]: kind for kind in ("weight", "margin") if (places := _places(header, kind))}
    relation = next(iter(sorted(_places(header, "relation"), key=lambda place: header[place].lower() == "label")), None)
    related, words = _named_relations(header), _places(header, "word")
    free = sorted(set(range(len(header))) - {*roles, *related, *_places(header, "spare")})
    if related:
        return _column_for_each_relation(header, related, words[:1] or free, file_relation, roles)
    if relation is not None and len(header) > 2:
        words = [place for place in words if place != relation]
        words = words if len(words) > 1 else [place for place in free if place != relation]
        roles[relation] = "relation"
    elif len(words) != 2 or not (roles or _PLAINLY_HEADINGS.search(" ".join(header))):
        return None
    if len(words) < 2 or any(re.fullmatch(r"(?i)(word|term)[ _]?[03-9]", cell) for cell in header):
        return None
    # Columns named 1 and 2, or source and target, keep their meaning in whatever order they stand.
    is_turned = _SECOND.search(header[words[0]]) and not _SECOND.search(header[words[1]])
    word, other = words[1::-1] if is_turned else words[:2]
    return roles | {word: "word", other: "other"}


def _column_for_each_relation(
    header: list[str], related: Roles, words: list[int], file_relation: str | None, roles: Roles
) -> Roles | None:
    """`word, synonym, antonym`, or `child, parent`."""
    if not words and len(set(related.values())) == len(related) == 2:
        word, other = sorted(related)
        is_header = not file_relation or file_relation in _RANKS & set(related.values())
        return roles | {word: "word", other: related[other]} if is_header else None
    if not words and len(related) == 2 and all(re.search(r"\d", header[place]) for place in related):
        return roles | related | {min(related): "word"}
    is_plain = any(_PLAINLY_RELATION.search(header[place]) for place in related)
    is_headed = len(header) == 2 or any(header[place].lower().endswith("s") for place in related)
    if not words or not (is_plain or (is_headed and _places(header, "word"))):
        return None
    return roles | related | ({words[0]: "word"} if len(words) == 1 else {})


def _relation_column(rows: list[Row]) -> int | None:
    """`child` and `same` end many a list of synonyms, so a column also needs a name that nothing else would have."""
    sample = [row.cells for row in rows[:_SAMPLE] if len(row.cells) > 1]
    for place in 2, 1, 0, 3:
        names = [cells[place] for cells in sample if len(cells) > max(2, place) and names_relation(cells[place])]
        is_alone = len(names) == 1 and names[0] in sample[0]
        is_heading = is_alone and (len(sample) > 1 or sum(map(names_relation, sample[0])) > 1)
        is_plain = len(names) > 3 or any(map(_PLAINLY_RELATION.search, names))
        if 2 * len(names) >= len(sample) and is_plain and not is_heading:
            return place
    return None


def _fits(place: int, header: list[str], body: list[Row]) -> bool:
    """Whether a supposed relation column is one: `kind, type, sort` is a list of synonyms."""
    cells = (cell for row in body[:_SAMPLE] for cell in row.cells[place : place + 1])
    return "rel" in header[place].lower() or any(map(names_relation, cells))


def _is_unmistakable(header: list[str], roles: Roles) -> bool:
    named = (header[place] for place in relation_columns(roles))
    return "other" in roles.values() or any(map(_PLAINLY_RELATION.search, named))


def _below(rows: list[Row], place: int) -> list[Row]:
    return [later for later in rows[place + 1 :] if later.cells != rows[place].cells]


def find_table(rows: list[Row], file_relation: str | None) -> Table | None:
    """None if the rows are plain lists of words."""
    relation_place = _relation_column(rows)
    for place, (_, header) in enumerate(rows[:TITLE_ROWS]):
        if relation_place is not None and any(map(names_relation, header[relation_place : relation_place + 1])):
            break
        roles = _header_roles(header, file_relation) or {}
        relation, body = (
            next((at for at in roles if roles[at] == "relation"), None),
            _below(rows, place) if roles else [],
        )
        if relation is not None and _fits(relation, header, body):
            return Table(roles, header, body)
        # Below other rows of several cells, `name, alias` is one more line of synonyms.
        is_first = all(len(row.cells) == 1 for row in rows[:place])
        if roles and relation is None and relation_place is None and (is_first or _is_unmistakable(header, roles)):
            return Table(roles, header, body)
    if relation_place is not None:
        return _headless(rows, relation_place)
    numbers = [row.cells[2] for row in rows if len(row.cells) == 3 and to_number(row.cells[2]) is not None]
    if len(numbers) == len(rows) and not all(map(str.isdigit, numbers)):
        return Table({0: "word", 1: "other", 2: "weight"}, [], rows)
    return None


def _headless(rows: list[Row], relation_place: int) -> Table:
    body = rows[next(place for place, row in enumerate(rows) if len(row.cells) > 2) :]
    sample = [row.cells for row in body[:_SAMPLE]]
    numeric = {place for cells in sample for place, cell in enumerate(cells) if to_number(cell) is not None}
    is_numbered = len(sample) > 1 and all(len(cells) > 3 and cells[0].isdigit() for cells in sample)
    word, other, after = [place for place in range(is_numbered, 5) if place != relation_place][:3]
    roles = {word: "word", other: "other", relation_place: "relation"}
    return Table(roles | {after: "weight"} if after in numeric else roles, [], body)


def stated_table(rows: list[Row], columns: dict[str, str], file_relation: str | None) -> Table | None:
    """None if no row has the stated headings."""
    if all(name.isdecimal() and int(name) for name in columns):
        guessed = find_table(rows, file_relation)
        header, body = (guessed.header, guessed.body) if guessed else ([], rows)
        return Table({int(name) - 1: role for name, role in columns.items()}, header, body)
    for place, (_, header) in enumerate(rows[:TITLE_ROWS]):
        places = {str(at + 1): at for at in range(len(header))} | {cell.lower(): at for at, cell in enumerate(header)}
        if all(name.lower() in places for name in columns):
            return Table({places[name.lower()]: role for name, role in columns.items()}, header, _below(rows, place))
    return None


def named_roles(table: Table) -> dict[str, str]:
    """As a user would state them."""
    uses = Counter(table.header)
    unique = {place: cell for place, cell in enumerate(table.header) if cell and uses[cell] == 1}
    return {unique.get(place, str(place + 1)): role for place, role in sorted(table.roles.items())}


def relation_columns(roles: Roles) -> Roles:
    return {place: role for place, role in roles.items() if role not in ROLES}
