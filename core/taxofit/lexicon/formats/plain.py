"""What tables, Solr rules and lines of words share. They have no signature, so their cells must look like terms."""

import re
from collections.abc import Sequence
from typing import Any

from taxofit.errors import InputError
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.rules import KNOWN, Rule, hints_at_relation, relation_in_name
from taxofit.support.delimited import to_number
from taxofit.vectors.embeddings import shared_prefix

OTHER_COMMAS = "\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}\N{HALFWIDTH IDEOGRAPHIC COMMA}"
_MOST_ODD = 0.15  # of lines
_MOST_WORDS, _MOST_CHARACTERS = 9, 200
_SYNTAX = re.compile(
    r"""^[-*+>\u2022] | ^\d+[.)]\s | ^[/$]\w | ^--?[a-z] | ^\[.*\]$ | \S[:;,]$ | [:;]\s | \s=|=\s|\w=\S | [{}\\`]
    | </?\w | :// | \d:\d\d | \w@\w+\. | \w\(\) | \S\s?[|\t]\s?\S | ^[^(]*\w\) | \([^)]*\w$ | ^[^[]*\S\] | \[[^]]+$
    | \S\s.*[^\W\d_]{3}[.!?]$ | [^\W\d_]{3}[.!?]\s+[A-Z] | [\u3002\uff01\uff1f\uff1a\uff1b] | [\x00-\x08\x0e-\x1f]""",
    re.VERBOSE,
)


def is_odd(cell: str) -> bool:
    """Whether a cell is more like code, markup or a sentence than a term."""
    return len(cell) > _MOST_CHARACTERS or cell.count(" ") >= _MOST_WORDS or bool(_SYNTAX.search(cell))


def are_terms(rows: Sequence[Sequence[str]]) -> bool:
    """Whether most rows have several cells, and nearly all of those look like terms."""
    filled = [cells for cells in rows if len(cells) > 1]
    cells = [cell for row in filled for cell in row]
    return (
        2 * len(filled) >= len(rows) > 0
        and sum(any(map(is_odd, cells)) for cells in rows) <= _MOST_ODD * len(rows)
        and 2 * sum(not re.search(r"[^\W\d]|[^\x00-\x7f]", cell) for cell in cells) <= len(cells)
    )


def are_records(source: LexiconText, rows: Sequence[Sequence[str]], separated_by_hand: bool) -> bool:
    """Whether rows are those of a table about something else. Lists of synonyms differ in length."""
    rows = [cells for cells in rows if len(cells) > 1]
    if len(rows) < 2 or len(widths := set(map(len, rows[1:]))) > 1 or widths == {2}:
        return False
    has_numbers = any(all(to_number(cell) is not None for cell in column) for column in zip(*rows[1:], strict=True))
    is_named = source.stated.relation or relation_in_name(source.file.name)
    return (has_numbers and len(rows) > 2) or not (is_named or separated_by_hand)


def first_oddity(source: LexiconText) -> str:
    line = next((line for line in source.sample if is_odd(line.replace("\t", " "))), source.sample[0])
    return f"it has {line.strip()[:60]!r}"


def relation_of(source: LexiconText, by_custom: bool = False) -> str:
    """That of the whole file. Lists are synonyms `by_custom`, but bare pairs could be anything."""
    name = source.file.name
    if relation := source.stated.relation or relation_in_name(name):
        return relation
    if by_custom and not hints_at_relation(name):
        return "synonym"
    raise InputError(
        f"{name} does not say how its words are related. State its `relation`, add a `relation` column, or put one "
        f"relation in the file's name, as in antonyms.txt. The relations are {KNOWN}."
    )


def flat_lexicon(
    source: LexiconText,
    rules: list[Rule],
    read_as: dict[str, Any],
    counts: dict[str, int],
    groups: Sequence[Sequence[str]] = (),
) -> Lexicon:
    """`counts` are of what was skipped or ignored."""
    lexicon = Lexicon.from_rules(source.file.name, rules, groups)
    if prefix := shared_prefix(lexicon.terms):
        lexicon.terms = [term.removeprefix(prefix) for term in lexicon.terms]
        lexicon.notes.append(f"the prefix {prefix!r} was removed from every word")
    lexicon.notes += [f"{what}: {count:,}" for what, count in counts.items() if count]
    lexicon.read_as = read_as
    return lexicon
