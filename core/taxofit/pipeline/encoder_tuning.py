"""The step of a `df-encoder` job that tunes the transformer, and keeps as much of that as the drift budget allows."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.errors import InputError
from taxofit.evaluation.drift import measure_drift, measure_gains
from taxofit.methods.df_encoder import DynamicFittingEncoder
from taxofit.pipeline.fitter import Outcome
from taxofit.pipeline.lessons import Lessons, user_pairs
from taxofit.pipeline.ordinary_text import Sentences, passages
from taxofit.pipeline.setup import Setup
from taxofit.pipeline.teacher import Teacher
from taxofit.store.folder import TOKENIZER, TUNED_FOLDER
from taxofit.support.array_files import map_array, save_matrix
from taxofit.support.arrays import Floats, lengths, unit
from taxofit.support.progress import Progress
from taxofit.training.transformers.saving import check_tunable, save_folder, save_onnx
from taxofit.training.transformers.transformer import Transformer
from taxofit.training.transformers.tuning import Targets, Tuner

_SENTENCES_PER_STEP, _MOST_SENTENCES, _MOST_PASSAGES = 12, 18_000, 4000
_HELD_CONTRASTS = 400
_CHECKPOINTS = 1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1
_OVERSHOOTS = 1.3, 1.15  # training sees little of a dictionary, and more of the same change helps with the rest
_LOSS_POINTS = 20
_NEGATIONS_RIGHT = 0.85  # below this share, word queries go on refusing a negated phrase
_INTERCHANGEABLE = 0.999


def tune_encoder(
    setup: Setup,
    outcome: Outcome,
    teacher: Teacher,
    method: DynamicFittingEncoder,
    text: str,
    folder: Path,
    progress: Progress,
) -> dict[str, Any]:
    """Store both transformers. The tables of `setup` and `outcome` become their vectors of the words."""
    source, seed, steps = teacher.transformer, teacher.spec.seed, method.steps_for(len(setup.used))
    check_tunable(source)
    save_onnx(source, folder / "original.onnx")  # first, so that a model that cannot be served fails early
    sentences = Sentences.of(setup, text, min(_SENTENCES_PER_STEP * steps, _MOST_SENTENCES))
    lessons, fitted = Lessons(setup, method, sentences.own), np.array(outcome.vectors[:])
    if not (trials := list(islice(lessons.contrasts(seed + 1), _HELD_CONTRASTS))):
        raise InputError("These lexicons give df-encoder no synonym, antonym, hypernym or forbidden pair to train on.")

    def as_before(texts: list[str]) -> Floats:
        return unit(teacher.remembered(("sentences", texts), lambda: source.embed(texts)))

    ordinary = Targets(sentences.training, as_before(sentences.training))
    long = passages(setup, ordinary, min(steps, _MOST_PASSAGES))
    words = unit(fitted) * lengths(setup.original)[:, None] + teacher.centre
    tuner = Tuner(source, ordinary.vectors.mean(axis=0), method.preservation)
    history = tuner.run(
        lessons.steps(steps, source.embed, words.astype(np.float32), ordinary, Targets(long, as_before(long)), seed),
        steps,
        method.encoder_rate,
        lambda share: progress.advance(0.04 + 0.86 * share),
    )
    originals = {name: as_before(texts) for name, texts in sentences.held.items()}
    shares = _CHECKPOINTS if setup.used["from_user"].any() else (*_OVERSHOOTS, *_CHECKPOINTS)
    tuned, share, drift = _within_budget(tuner, shares, sentences.held, originals, method.drift_budget)
    gains = measure_gains(trials, source.embed, tuned.embed)
    report = {
        "steps": steps,
        "share_kept": share,
        "drift_budget": method.drift_budget,
        "drift": drift,
        "gains": gains,
        "recompute_stored_vectors": min(each["cosine_with_original"] for each in drift.values()) < _INTERCHANGEABLE,
        "reads_negation": "negation" in gains and gains["negation"]["after"]["right"] >= _NEGATIONS_RIGHT,
    }

    save_onnx(tuned, folder / "fitted.onnx")
    save_folder(tuned, _model_card(teacher, setup, report), folder / TUNED_FOLDER)
    source.sentence_tokenizer.save(str(folder / TOKENIZER), pretty=False)
    table = setup.constraint_set.vocabulary.words(range(len(fitted)))
    directions = unit(tuned.embed(table, lambda share: progress.advance(0.92 + 0.08 * share)))
    outcome.vectors = directions * lengths(fitted)[:, None]
    outcome.report |= {"losses": _in_points(history), "held_out": {}}  # those were of the table, and not the encoder
    _uncentre(setup, teacher, folder)
    return report


def _within_budget(
    tuner: Tuner, shares: tuple[float, ...], held: dict[str, list[str]], originals: dict[str, Floats], budget: float
) -> tuple[Transformer, float, dict[str, Any]]:
    for share in shares:
        tuned = tuner.checkpoint(share)
        drift = {name: measure_drift(texts, originals[name], unit(tuned.embed(texts))) for name, texts in held.items()}
        if (worst := max(each["neighbours_changed"] for each in drift.values())) <= budget:
            return tuned, share, drift
    raise InputError(
        f"Even a tenth of the tuning changes {worst:.0%} of ordinary sentences' neighbours, which is past "
        "`drift_budget`. Raise that or `preservation`, or lower `encoder_rate`."
    )


def _in_points(history: list[dict[str, float]]) -> list[dict[str, float]]:
    runs = np.array_split([list(step.values()) for step in history], min(_LOSS_POINTS, len(history)))
    return [dict(zip(history[0], run.mean(axis=0).round(4).tolist(), strict=True)) for run in runs]


def _uncentre(setup: Setup, teacher: Teacher, folder: Path) -> None:
    """Words must lie in the space of the transformer's texts."""
    setup.original = vectors = unit(setup.original + teacher.centre).astype(np.float32)  # Windows keeps a mapped file
    for file in folder.glob("original.*npy"):
        file.unlink()
    save_matrix(folder, "original", vectors.shape, [vectors])
    setup.original = map_array(folder, "original")


def _model_card(teacher: Teacher, setup: Setup, report: dict[str, Any]) -> str:
    repository, revision = teacher.spec.embeddings.removeprefix("hf:").split("@")
    changed = max(each["neighbours_changed"] for each in report["drift"].values())
    rows = [
        f"| {kind} | {gain['before']['right']:.2f} | {gain['after']['right']:.2f} |\n"
        for kind, gain in report["gains"].items()
    ]
    return (
        "---\nlibrary_name: sentence-transformers\npipeline_tag: sentence-similarity\n"
        f"base_model: {repository}\n---\n\n"
        f"`{repository}` at revision `{revision}`, tuned with taxofit's `df-encoder` on {len(setup.used):,} pairs of "
        f"words, of which {len(user_pairs(setup)):,} were stated by its user. The source's licence applies.\n\n"
        f"Its vectors must not be mixed with the source's. Of ordinary sentences' ten nearest, {changed:.0%} "
        "changed. On fresh sentences of the kinds that it was tuned on, the right text is the nearer this often:\n\n"
        f"| Contrast | Before | After |\n| --- | --- | --- |\n{''.join(rows)}"
    )
