"""Match a lexicon's terms to the rows of a vocabulary."""

from dataclasses import dataclass

import numpy as np

from taxofit.languages.base import Language
from taxofit.lexicon.lexicon import Lexicon
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import MISSING, Vocabulary

_SHOUTED_SHARE, _LONGEST_ACRONYM = 0.9, 5  # a list of nothing but acronyms is in capitals too, and means it


@dataclass
class TermMatches:
    rows: Ints  # for each term
    lookalikes: Ints  # the terms refused because their row belongs to an ordinary word
    contested: Ints  # those rows


def match_terms(lexicon: Lexicon, vocabulary: Vocabulary, language: Language) -> TermMatches:
    """A symbol, an abbreviation or a name never takes the row of an ordinary word: `OR` is not `or`."""
    terms = lexicon.terms
    rows = vocabulary.find_all(terms)
    spellings = set(terms)
    # In a file typed in capitals, case says nothing.
    shouted = sum(map(str.isupper, terms)) > _SHOUTED_SHARE * len(terms) and max(map(len, terms)) > _LONGEST_ACRONYM

    def is_lookalike(term: str, word: str) -> bool:
        if lexicon.is_dictionary and (word in language.function_words or (len(word) == 1 and word.isalpha())):
            return True
        if term.islower() or not word.islower() or shouted:
            return False
        if lexicon.is_dictionary and term.istitle() and not language.capitals_mark_names:
            return False
        if lexicon.is_dictionary:
            return word in spellings or len(word) <= 2 or language.is_ordinary(word)
        # Spreadsheets and people capitalise ordinary words, so there only other capitals count.
        is_ordinary = word.isalpha() and language.is_ordinary(word)
        return word in language.function_words or ((len(term) <= 2 or not term[1:].islower()) and is_ordinary)

    found = np.flatnonzero(rows != MISSING)
    words = vocabulary.words(rows[found].tolist())
    lookalikes = found[[is_lookalike(terms[term], word) for term, word in zip(found.tolist(), words, strict=True)]]
    contested, rows[lookalikes] = rows[lookalikes], MISSING
    return TermMatches(rows, lookalikes, contested)
