"""The step of a job that takes it from words to texts: the encoder, and how well it links to the user's concepts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from taxofit.encoders.pieces import PieceSplitter, TokenTable
from taxofit.encoders.words import WordSplitter
from taxofit.evaluation.linking import HeldLabels, hold_out_labels, score_held_labels
from taxofit.methods.base import Method
from taxofit.pipeline.concept_fitting import Bags, fit_tokens
from taxofit.pipeline.fitter import Outcome
from taxofit.pipeline.setup import Setup
from taxofit.pipeline.teacher import Teacher
from taxofit.pipeline.tokens import SMALL_LEXICON, Tokens
from taxofit.support.arrays import Floats, Ints, lengths, unit
from taxofit.support.progress import Progress
from taxofit.training.tokens import Imitation
from taxofit.vectors.vocabulary import MISSING


@dataclass
class TextModel:
    splitter: PieceSplitter | None = None  # None for a model from a file, whose tokens are its words
    tables: dict[str, TokenTable] = field(default_factory=dict)  # for each space
    report: dict[str, Any] = field(default_factory=dict)


def from_words(setup: Setup, outcome: Outcome, seed: int) -> TextModel:
    """A held-out phrase is read word by word. The fit moved its row, but not those words on its account."""
    vocabulary = setup.constraint_set.vocabulary
    if not setup.concepts.are_users:
        return TextModel()
    held = hold_out_labels(setup.concepts, vocabulary.rows_containing(b" _"), seed)
    if not len(held.rows):
        return TextModel()
    splitter = WordSplitter(vocabulary, setup.language, held.rows.tolist())

    def score(vectors: Any) -> dict[str, dict[str, float]]:
        def as_new_texts(rows: Ints) -> Floats:
            return splitter.bag(vectors).encode(vocabulary.words(rows.tolist()))

        return score_held_labels(setup.concepts, held, lambda rows: unit(vectors[rows]), as_new_texts)

    return TextModel(report=_side_by_side({"before": score(setup.original), "after": score(outcome.vectors)}, held))


def from_transformer(
    setup: Setup,
    outcome: Outcome,
    teacher: Teacher,
    method: Method,
    seed: int,
    device: torch.device,
    progress: Progress,
) -> TextModel:
    """Where tokens are fitted, the rows of the user's terms in `outcome` become the sums of their tokens."""
    tokens = Tokens(setup, teacher, seed, device)
    sentences = tokens.sentences(lambda share: progress.advance(0.25 * share))
    original = fitted = tokens.original(sentences, lambda share: progress.advance(0.25 + 0.1 * share))
    report: dict[str, Any] = {}
    if method.relations:
        outcome.vectors = words = np.array(outcome.vectors[:])
        # A large ontology teaches its tokens by itself. Moving them first, as whole terms moved, spoils sentences.
        if len(setup.user_label_rows) < SMALL_LEXICON or not method.map or not setup.used["from_user"].all():
            fitted = tokens.fitted(original, words, outcome.word_map, sentences)
        if method.map and len(setup.user_rows):
            fitted, report = _fit_to_concepts(tokens, Bags(original, fitted), sentences, progress)
            _follow_tokens(words, tokens, fitted)
    spaces = {"original": original, "fitted": fitted}
    tables = {space: TokenTable.of(tokens.rows, vectors) for space, vectors in spaces.items()}
    if outcome.projections:
        tables["subspace"] = tables["fitted"]._replace(pieces=tables["fitted"].pieces @ outcome.projections["synonym"])
    return TextModel(tokens.splitter, tables, report)


def _fit_to_concepts(
    tokens: Tokens, bags: Bags, sentences: Imitation, progress: Progress
) -> tuple[Floats, dict[str, Any]]:
    """A whole token was fitted with its row, so only labels of several tokens can be unseen."""
    setup, scores = tokens.setup, {}
    held = hold_out_labels(setup.concepts, np.setdiff1d(setup.user_label_rows, tokens.rows), tokens.seed)

    def original(rows: Ints) -> Floats:
        return unit(setup.original[rows] + tokens.teacher.centre)

    def validate(token_vectors: Floats) -> None:
        rows = setup.user_label_rows
        sums = unit(tokens.count_rows(rows) @ token_vectors)

        def fitted(some: Ints) -> Floats:
            return sums[np.searchsorted(rows, some)]

        scores["before"] = score_held_labels(setup.concepts, held, original, original)
        scores["after"] = score_held_labels(setup.concepts, held, fitted, fitted)

    fitted = fit_tokens(tokens, bags, sentences, held.rows, validate, lambda share: progress.advance(0.4 + 0.6 * share))
    return fitted, _side_by_side(scores, held)


def _follow_tokens(words: Floats, tokens: Tokens, token_vectors: Floats) -> None:
    """Turn these rows in place. Each keeps its length, which carries entailment."""
    whole = np.flatnonzero(tokens.rows != MISSING)
    labels = np.setdiff1d(tokens.setup.user_label_rows, tokens.rows)
    for rows, sums in (tokens.rows[whole], token_vectors[whole]), (labels, tokens.count_rows(labels) @ token_vectors):
        known = sums.any(axis=1)
        words[rows[known]] = unit(sums[known]) * lengths(words[rows[known]])[:, None]


def _side_by_side(scores: dict[str, dict[str, dict[str, float]]], held: HeldLabels) -> dict[str, Any]:
    counts = {"linking": len(held.synonym_rows), "placing": len(held.leaves)}
    return {
        task: {"labels": counts[task], "before": scores["before"][task], "after": after}
        for task, after in scores.get("after", {}).items()
    }
