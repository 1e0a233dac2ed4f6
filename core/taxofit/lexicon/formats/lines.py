"""One line a word: the first pairs with each later one. A file of pairs is the shortest case."""

import re

from taxofit.errors import InputError
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.plain import are_records, are_terms, flat_lexicon, relation_of
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.rules import make_rule
from taxofit.support.delimited import delimiter_of, read_rows

_MOST_PROSE = 0.2  # of lines
# Where spaces part the words, only punctuation, capitals and the commonest words tell a sentence from a list.
_PROSE = re.compile(
    r"""[^\W\d]{3}[.!?]$ | \w[,:;](\s|$) | ^([-*+>|]|\d{1,2}[.)])\s | \s[=|-]\s | ^[A-Z][a-z]+(\s[a-z]+){2}
    | \s(?i:the|an?|or|by|of|and|to|is|are|was|for|with|that
    |der|und|ist|les?|la|des|est|que|del?|di|che|het|van|и|на)\s""",
    re.VERBOSE,
)


def recognises(source: LexiconText) -> bool:
    text = "\n".join(source.sample)
    try:
        rows = [row.cells for row in read_rows(source.file, text)]
    except InputError:
        return False
    is_spaced = delimiter_of(text) == " "
    if is_spaced and sum(bool(_PROSE.search(line.strip())) for line in source.sample) > _MOST_PROSE * len(rows):
        return False
    return are_terms(rows) and not are_records(source, rows, separated_by_hand=is_spaced)


def read(source: LexiconText) -> Lexicon:
    rows = [row.cells for row in read_rows(source.file, source.text)]
    relation = relation_of(source, by_custom=any(len(cells) > 2 for cells in rows))
    rules = [make_rule(word, other, relation) for word, *others in rows for other in others if word and other]
    lone = sum(len(cells) == 1 or not cells[0] for cells in rows)
    return flat_lexicon(source, rules, {"relation": relation}, {"lines with no pair, skipped": lone})
