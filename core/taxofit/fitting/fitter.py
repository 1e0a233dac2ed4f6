"""From constraints to the final vectors of a whole vocabulary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from taxofit.arrays import Floats, Ints, pair_cosines, unit
from taxofit.evaluation.held_out import score_held_out
from taxofit.fitting.rehearsal import apart_from, hold_out
from taxofit.lexicon.forms import FormLinks
from taxofit.lexicon.pairs import Pairs, Relation, ends, having, only
from taxofit.methods.base import Method
from taxofit.progress import Progress
from taxofit.training.completion import Completion
from taxofit.training.ladder import with_ladder_lengths
from taxofit.training.mapping import WordMap, deserved_trust, learn_map
from taxofit.training.plan import Fit
from taxofit.training.running import run_plan

_FREQUENT = 20_000
_FEWEST_PAIRS = 50
_PAIRS_PER_STEP = 128
_LESSON_SHARES = {Relation.SYNONYM: 1.0, Relation.ANTONYM: 1.0, Relation.HYPERNYM: 0.5}


@dataclass
class Outcome:
    vectors: Completion
    fit: Fit
    report: dict[str, Any]


@dataclass
class Fitter:
    method: Method
    original: Floats
    forms: FormLinks
    smoothing: Floats  # for each row, the share of its direction to take from the map
    function_words: Ints
    withheld: Ints  # rows that are unconstrained only because the run is disjoint
    seed: int
    device: torch.device
    progress: Progress

    def run(self, constraints: Pairs) -> Outcome:
        """Fit without the held-out pairs and measure that. Then bring them in, so that no pair is lost."""
        with self.progress.stage("fitting"):
            constraints = self.method.weigh(constraints, self.original)
            held = hold_out(constraints, self.method.held_out, self.seed)
            unseen = ~apart_from(constraints, held)
            seen = constraints.compress(~unseen)
            fit = rehearsal = self._fit(seen, self.progress)
            if len(held):
                # AdaGrad can go on from where it stopped; other methods must start again.
                resumes = rehearsal.accumulators is not None
                fit = self._fit(constraints.compress(unseen) if resumes else constraints, Progress(), rehearsal)
            rehearsal, fit = self._with_lengths(rehearsal, seen), self._with_lengths(fit, constraints)
        with self.progress.stage("mapping"):
            word_map, about_map = self._map(rehearsal, fit, seen, held)
            scores = score_held_out(self.original, self._complete(rehearsal, word_map), held) if len(held) else {}
            vectors = self._complete(fit, word_map)
        return Outcome(vectors, fit, {"losses": rehearsal.losses, "map": about_map, "held_out": scores})

    def _fit(self, constraints: Pairs, progress: Progress, after: Fit | None = None) -> Fit:
        plan = self.method.plan(constraints, self.original, self.seed)
        return run_plan(self.original, plan, self.seed, self.device, progress, after)

    def _with_lengths(self, fit: Fit, constraints: Pairs) -> Fit:
        ladder = self.method.ladder(constraints)
        return with_ladder_lengths(fit, ladder, len(self.original)) if ladder else fit

    def _complete(self, fit: Fit, word_map: WordMap) -> Completion:
        forms = self.forms if self.method.map else FormLinks.none()
        pinned = np.setdiff1d(self.function_words, fit.rows)
        return Completion(self.original, fit, word_map, self.smoothing[fit.rows], forms, pinned)

    def _map(self, rehearsal: Fit, fit: Fit, seen: Pairs, held: Pairs) -> tuple[WordMap, dict[str, Any]]:
        """The map learns from the rehearsal, and never sees a word of the pairs that judge it."""
        report = {"enabled": self.method.map, "trust": 0.0, "test_pairs": len(held)}
        if not self.method.map:
            return WordMap(), report
        usable = np.zeros(len(self.original), bool)
        usable[rehearsal.rows] = True
        usable[ends(held)] = False
        lessons = only(seen.compress(usable[seen["first"]] & usable[seen["second"]]), *_LESSON_SHARES)
        if min(len(held), len(lessons)) < _FEWEST_PAIRS:
            return WordMap(), report | {"note": "Too few held-out pairs to show that a map helps, so none is used."}
        rows, batches = np.unique(self._draw_lessons(lessons, fit), return_inverse=True)
        targets = self._as_fitted(rehearsal, rows)
        word_map = learn_map(
            self.original[rows], targets, batches.reshape(self.method.map_steps, -1), self.seed, self.device
        )

        rows, pairs = np.unique(ends(held), return_inverse=True)
        word_map.trust = deserved_trust(word_map, self.original[rows], self._as_fitted(fit, rows), pairs.reshape(-1, 2))
        return word_map, report | {"trust": round(word_map.trust, 3)}

    def _as_fitted(self, fit: Fit, rows: Ints) -> Floats:
        places = np.searchsorted(fit.rows, rows).clip(max=len(fit.rows) - 1)
        vectors, unmoved = fit.vectors[places], fit.rows[places] != rows
        vectors[unmoved] = unit(self.original[rows[unmoved]])
        return vectors

    def _draw_lessons(self, lessons: Pairs, fit: Fit) -> Ints:
        """Mostly direct pairs of common senses, whose words are close enough to be confused."""
        random, count = np.random.default_rng(self.seed), self.method.map_steps * _PAIRS_PER_STEP
        weights = lessons["salience"].clip(1e-3, 1) ** 0.3 / lessons["steps"].astype(float) ** 2
        for relation, share in _LESSON_SHARES.items():
            kind = having(lessons, relation)
            weights[kind] *= share / weights[kind].sum().clip(1e-9)
        drawn = ends(lessons)[random.choice(len(lessons), 2 * count, p=weights / weights.sum())]
        weights = pair_cosines(self.original, *drawn.T).clip(0.05).astype(float)
        drawn = drawn[random.choice(len(drawn), count, p=weights / weights.sum())]

        # Where the lexicon covers little of the language, the map must also learn to leave the rest alone.
        frequent = np.arange(min(_FREQUENT, len(self.original)))
        others = np.setdiff1d(frequent, np.concatenate([fit.rows, self.forms.rows, self.withheld]))
        idle = random.random(count) < min((len(others) / len(frequent)) ** 2, 0.75)
        drawn[idle] = random.choice(others, (idle.sum(), 2))
        return drawn
