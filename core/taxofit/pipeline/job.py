"""A job from start to finish: a spec in, a model folder out."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from taxofit.evaluation.benchmarks import score_benchmarks
from taxofit.evaluation.diagnostics import diagnose
from taxofit.evaluation.html import render_report
from taxofit.evaluation.loading import load_benchmarks
from taxofit.methods.df_encoder import DynamicFittingEncoder
from taxofit.pipeline.assembly import build_indexes, calibrate, save_parts
from taxofit.pipeline.fitter import Fitter
from taxofit.pipeline.inputs import Given, fingerprints, load_inputs
from taxofit.pipeline.link_thresholds import link_thresholds
from taxofit.pipeline.setup import set_up
from taxofit.pipeline.spec import JobSpec
from taxofit.pipeline.texts import TextModel, from_transformer, from_words
from taxofit.settings import Settings
from taxofit.store.data import ModelData
from taxofit.store.folder import REPORT, seal, write_json
from taxofit.support.progress import TUNING_STAGES, Progress
from taxofit.support.text_files import read_text
from taxofit.training.device import choose_device, device_name


def build_model(spec: JobSpec, given: Given, folder: Path, progress: Progress) -> None:
    """Fill an empty folder. The caller makes it appear atomically."""
    device = choose_device(Settings.read().device_for(spec.device))
    method = spec.configured_method()
    if method.tunes_encoder:
        progress.shares = TUNING_STAGES
    with progress.stage("reading"):
        datasets, missing = load_benchmarks(spec.benchmarks, given)
        inputs = load_inputs(spec, given, progress)
        spec, teacher = inputs.spec, inputs.teacher
        manifest: dict[str, Any] = {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "spec": spec.resolved(),
            "inputs": fingerprints(inputs),
            "language": inputs.language.code,
            "prefix": inputs.embeddings.prefix,
            "versions": {name: version(name) for name in ("taxofit", "torch", "numpy", "faiss-cpu")},
        }

    with progress.stage("constraints"):
        setup = set_up(spec, inputs, [word for dataset in datasets for word in dataset.words()], folder)
        del inputs  # from here on, the mapped file is the only copy of the vectors
    words, dimensions = setup.original.shape

    outcome = Fitter(setup, method, spec.seed, device).run(progress)

    with progress.stage("encoder"):
        if teacher and isinstance(method, DynamicFittingEncoder):
            from taxofit.pipeline.encoder_tuning import tune_encoder  # transformers is slow to import

            own = read_text(given[spec.sentences]) if spec.sentences else ""
            outcome.report |= {"encoder": tune_encoder(setup, outcome, teacher, method, own, folder, progress)}
            manifest["reads_negation"] = outcome.report["encoder"]["reads_negation"]
            text_model, teacher = TextModel(), None
        elif teacher:
            text_model = from_transformer(setup, outcome, teacher, method, spec.seed, device, progress)
        else:
            text_model = from_words(setup, outcome, spec.seed)
        if text_model.report:  # pairs of rows say little of new texts, and this measures those
            outcome.report["held_out"].pop("synonym_mrr", None)

    with progress.stage("writing"):
        spaces = save_parts(folder, setup, outcome, text_model)
        manifest |= {"entailment_thresholds": {}, "indexes": dict.fromkeys(spaces)}
        trust = outcome.report["map"]["trust"]
        manifest["entailment_thresholds"], calibration = calibrate(ModelData(folder, manifest), setup, trust, spec.seed)
        manifest["link_thresholds"] = link_thresholds(ModelData(folder, manifest), spec.seed)
        report = {"concepts": text_model.report} | setup.report | outcome.report | calibration
        del outcome, text_model

    with progress.stage("indexing"):
        manifest["indexes"] = build_indexes(folder, spaces, words)

    with progress.stage("evaluating"):
        data = ModelData(folder, manifest)
        report["scores"] = score_benchmarks(
            data, datasets, setup.used, progress.advance, teacher.embed if teacher else None
        )
        report |= {"missing_benchmarks": missing} | diagnose(data, setup.known, setup.constraint_set.depths)

    report = {"method": spec.method, "device": device_name(device), "seconds": progress.seconds} | report | manifest
    write_json(folder / REPORT, report)
    (folder / "report.html").write_text(render_report(report), encoding="utf-8")
    seal(folder, manifest | {"words": words, "dimensions": dimensions})
