"""A job from start to finish: a spec in, a model folder out."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.arrays import Floats, Ints, blocks
from taxofit.errors import InputError
from taxofit.evaluation.benchmarks import score_benchmarks
from taxofit.evaluation.datasets import Dataset, load_benchmarks
from taxofit.evaluation.diagnostics import diagnose
from taxofit.evaluation.html import render_report
from taxofit.fitting.assembly import build_indexes, calibrate
from taxofit.fitting.fitter import Fitter, Outcome
from taxofit.inputs import Given, fingerprints, load_inputs
from taxofit.inspection import describe
from taxofit.lexicon.binding import Binding, bind, count_by_relation
from taxofit.lexicon.english import FUNCTION_WORDS
from taxofit.lexicon.forms import find_forms
from taxofit.lexicon.names import name_shares
from taxofit.lexicon.pairs import Relation, ends, having
from taxofit.model.folder import REPORT, map_array, save_arrays, save_matrix, seal, write_json
from taxofit.model.model import Model
from taxofit.model.relatives import Relatives
from taxofit.progress import Progress
from taxofit.settings import Settings
from taxofit.spec import JobSpec
from taxofit.training.device import choose_device, device_name


def build_model(spec: JobSpec, given: Given, folder: Path, progress: Progress) -> None:
    """Fill an empty folder. The caller makes it appear atomically."""
    method = spec.configured_method()
    device = choose_device(Settings.read().device_for(spec.device))
    with progress.stage("reading"):
        datasets, missing = load_benchmarks(spec.benchmarks, given)
        inputs = load_inputs(spec, given, progress)

    with progress.stage("constraints"):
        binding = bind(inputs.lexicons, inputs.embeddings, compose=bool(method.relations))
        vocabulary, report = binding.vocabulary, describe(inputs, binding)
        withheld = _benchmark_rows(binding, datasets) if method.disjoint else np.empty(0, int)
        known = binding.constraints.compress(~np.isin(ends(binding.constraints), withheld).any(axis=1))
        used = known.compress(method.selects(known))
        if method.relations and having(used, Relation.GLOSS).all():
            raise _nothing_to_fit(spec, report)
        report["constraints"] |= {"used": count_by_relation(used), "withheld_words": len(withheld)}

        manifest = {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "spec": spec.resolved(),
            "inputs": fingerprints(inputs),
            "prefix": inputs.embeddings.prefix,
            "versions": {name: version(name) for name in ("taxofit", "torch", "numpy", "faiss-cpu")},
        }
        shape = len(vocabulary), inputs.embeddings.vectors.shape[1]
        save_matrix(folder, "original", shape, [inputs.embeddings.vectors, binding.composed])
        english = inputs.english
        del inputs  # from here on, the mapped file is the only copy
        original = map_array(folder, "original")
        own = np.unique(ends(known.compress(known["own"])))
        forms = find_forms(vocabulary, original, np.unique(ends(used)), own, english)
        save_arrays(folder, "vocabulary", dict(vocabulary.arrays))
        save_arrays(folder, "relatives", dict(Relatives.of(known, forms.lemma_of_each(shape[0])).arrays))

    outcome = None
    if method.relations:
        function_words = vocabulary.find_exact(sorted(FUNCTION_WORDS) if english else [])
        pinned = function_words[function_words >= 0]
        smoothing = _smoothing(method.map_share, binding, original, own)
        outcome = Fitter(method, original, forms, smoothing, pinned, withheld, spec.seed, device, progress).run(used)

    with progress.stage("writing"):
        spaces = _save_spaces(folder, outcome)
        ranked, projections = having(used, Relation.HYPERNYM).any(), outcome.fit.subspaces if outcome else {}
        manifest["entailment_thresholds"], about = calibrate(folder, known, bool(ranked), projections, spec.seed)
        report |= {"losses": [], "map": {"enabled": False, "trust": 0.0}, "held_out": {}} | about
        report |= outcome.report if outcome else {}
        del outcome

    with progress.stage("indexing"):
        manifest["indexes"] = build_indexes(folder, spaces, shape[0])

    with progress.stage("evaluating"):
        model = Model(folder, manifest)
        report |= {"scores": score_benchmarks(model, datasets, used, progress.advance), "missing_benchmarks": missing}
        report |= diagnose(model, known, binding.depths)
    summary = {"method": spec.method, "device": device_name(device), "seconds": progress.seconds}
    write_json(folder / REPORT, report := summary | report | manifest)
    (folder / "report.html").write_text(render_report(report), encoding="utf-8")
    seal(folder, manifest | {"words": shape[0], "dimensions": shape[1]})


def _benchmark_rows(binding: Binding, datasets: list[Dataset]) -> Ints:
    rows = np.unique(binding.vocabulary.find_all([word for dataset in datasets for word in dataset.words()]))
    return rows[rows >= 0]


def _smoothing(share: float, binding: Binding, original: Floats, own: Ints) -> Floats:
    """A row that stands for a name goes by the map, since its constraints are about another word."""
    shares = np.full(len(original), share, np.float32)
    if share:
        contested = np.setdiff1d(binding.contested, own)
        shares[contested] += (1 - share) * name_shares(original, contested, binding.names)
    return shares


def _save_spaces(folder: Path, outcome: Outcome | None) -> list[str]:
    original = map_array(folder, "original")
    size, vectors = len(original), outcome.vectors if outcome else original
    save_matrix(folder, "fitted", (size, original.shape[1]), (vectors[block] for block in blocks(size)))
    if not outcome or not outcome.fit.subspaces:
        return ["fitted", "original"]
    fitted, projection = map_array(folder, "fitted"), outcome.fit.subspaces["synonym"]
    save_arrays(folder, "projection", outcome.fit.subspaces)
    save_matrix(folder, "subspace", (size, projection.shape[1]), (fitted[block] @ projection for block in blocks(size)))
    return ["fitted", "original", "subspace"]


def _nothing_to_fit(spec: JobSpec, report: dict[str, Any]) -> InputError:
    embeddings, lexicon = report["embeddings"], report["lexicons"][-1]
    if offered := [kind.label for kind in Relation if report["constraints"][kind.label] and kind != Relation.GLOSS]:
        return InputError(
            f"The lexicons give {' and '.join(offered)} pairs, and {spec.method} with these parameters uses none "
            "of them. Choose another method, or turn a relation back on."
        )
    return InputError(
        f"No pair in {' or '.join(each['name'] for each in report['lexicons'])} has both its words in "
        f"{embeddings['name']}. Check that they share a language and a spelling: the lexicon has "
        f"{lexicon['missing_examples'][:3]}, and the vectors start with {embeddings['first_words'][:3]}."
    )
