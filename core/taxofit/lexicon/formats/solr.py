"""Solr and Elasticsearch synonym rules."""

import re
from itertools import combinations, product

from taxofit.errors import LimitError
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.plain import OTHER_COMMAS, are_records, are_terms, flat_lexicon, relation_of
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.rules import Rule, make_rule, relation_in_name
from taxofit.settings import Settings
from taxofit.support.delimited import is_comment

_LONGEST_PAIRED = 50  # terms in a list
_MOST_PER_TERM = 100  # pairs that a one-way rule may give
_COMMENT = re.compile(r"(?<=[^,>]) #(?! ?(,|=>|$)).*|(?<=,) ?# \w.*")  # but `hash, #, pound` has none
_BOOST = re.compile(r"(?<=[^\\])\|\d*\.?\d+$")
_TOKEN = re.compile(
    rf'(=>)|"([^", ][^"]*)"(?= ?(?:,|=>|$))|((?:\\.|[^,{OTHER_COMMAS} =]|=(?!>))(?:\\.|[^,{OTHER_COMMAS}=]|=(?!>))*)'
)


def _sides(line: str) -> list[list[str]]:
    """The terms on each side of any `=>`, still escaped."""
    sides: list[list[str]] = [[]]
    for arrow, quoted, bare in _TOKEN.findall(_COMMENT.sub("", " ".join(line.split()))):
        if arrow:
            sides.append([])
        else:
            sides[-1].append(_BOOST.sub("", (quoted or bare).strip()))
    return sides


def _unescaped(terms: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (re.sub(r"\\(.)", r"\1", term).strip() for term in terms))))


def recognises(source: LexiconText) -> bool:
    has_arrows = any("=>" in line for line in source.sample)
    if not has_arrows and (source.stated.relation or relation_in_name(source.file.name)) not in (None, "synonym"):
        return False  # the opposites of one word are not opposites of each other
    rows = [[re.sub(r"\\.", "", term) for side in _sides(line) for term in side] for line in source.sample]
    by_hand = has_arrows or (not re.search(r"(?i)\.(csv|xlsx)", source.file.name) and ", " in source.head)
    return are_terms(rows) and not are_records(source, rows, by_hand)


def read(source: LexiconText) -> Lexicon:
    """A comma list relates every term to every other. `=>` leads from each left term to each right one."""
    file, limit = source.file, Settings.read().max_constraints
    lines = enumerate(source.text.split("\n"), 1)
    parsed = {n: list(map(_unescaped, _sides(line))) for n, line in lines if line.strip(" ,") and not is_comment(line)}
    relation = relation_of(source, by_custom=any(len(sides) > 1 or len(sides[0]) > 2 for sides in parsed.values()))
    rules: list[Rule] = []
    groups = []
    for number, sides in parsed.items():
        left, right = sides[0], sides[-1]
        if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
            raise file.error(number, "a rule has one `=>`, with terms on both sides.")
        if len(left) > _LONGEST_PAIRED and relation == "synonym" and set(left) == set(right):
            groups.append(left)
        elif min(len(left), len(right)) > _MOST_PER_TERM:
            raise file.error(number, f"a rule can have over {_MOST_PER_TERM} terms on only one side. Make it a list.")
        else:
            pairs = combinations(left, 2) if len(sides) == 1 else product(left, right)
            rules += [make_rule(a, b, relation)._replace(one_way=len(sides) == 2) for a, b in pairs if a != b]
        if len(rules) > limit:
            raise LimitError(f"{file.name}, by line {number},", limit, "pairs", "max_constraints")
    counts = {
        "lines with one term, skipped": sum(len(sides) == len(sides[0]) == 1 for sides in parsed.values()),
        "boosts, ignored": len(re.findall(r"(?m)\|\d*\.?\d+ *(,|=>|#|$)", source.text)),
    }
    return flat_lexicon(source, rules, {"relation": relation}, counts, groups)


def escape(term: str) -> str:
    """Make a term safe in a rule, so that it can neither end one nor start a comment."""
    return re.sub(r"([\\,=#])", r"\\\1", " ".join(term.split()))
