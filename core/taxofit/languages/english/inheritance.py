"""Lend WordNet's hierarchy and antonyms to a wordnet in another language."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from taxofit.languages.english.wordnet import synset_counts, wordnet
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.pairs import join, resolve
from taxofit.support.arrays import Ints
from taxofit.vectors.vocabulary import MISSING

_INTERLINGUAL_ORDER = "arvn"  # the index numbers WordNet 3.0's synsets from 1, by part of speech and then by offset


def with_wordnet_links(lexicon: Lexicon) -> Lexicon:
    """WordNet's other synsets come too, with no words, so that a chain of hypernyms can pass through them."""
    english = wordnet()
    numbers = {id: number for number, id in enumerate(english.ids)}
    indexed = sorted(english.ids, key=lambda id: (_INTERLINGUAL_ORDER.index(id[-1]), id))
    numbers |= {f"i{place}": numbers[id] for place, id in enumerate(indexed, 1)}
    theirs = np.array([numbers.get(id, MISSING) for id in lexicon.wordnet_ids])
    own = np.flatnonzero(theirs != MISSING)
    if not len(own):
        return lexicon
    places = np.full(len(english.ids), MISSING)
    places[theirs[own]] = own
    added = np.flatnonzero(places == MISSING)
    places[added] = len(theirs) + np.arange(len(added))
    links = english.concept_links.copy()
    links["first"], links["second"] = places[links["first"]], places[links["second"]]
    wordless = sparse.csr_array((len(lexicon.terms), len(added)))
    return replace(
        lexicon,
        senses=sparse.hstack([_weighed(lexicon.senses, theirs), wordless], "csr", np.float32),
        concept_links=resolve(join([lexicon.concept_links, links]))[0],
        preferred=np.r_[lexicon.preferred, np.full(len(added), MISSING)],
        ids=[*lexicon.ids, *(english.ids[synset] for synset in added.tolist())],
        notes=[*lexicon.notes, f"synsets that take their links from WordNet 3.0: {len(own):,} of {len(theirs):,}"],
        wordnet_ids=[],
    )


def _weighed(senses: sparse.csr_array, synsets: Ints) -> sparse.csr_array:
    """A meaning that is common in English is probably a word's usual one in another language too."""
    uses = np.where(synsets == MISSING, 0, synset_counts()[synsets]) + 1
    weighed = senses @ sparse.diags_array(uses.astype(np.float32))
    return sparse.diags_array(1 / weighed.max(axis=1).toarray().clip(1)) @ weighed
