"""What a job would read, match and miss, without fitting anything."""

from typing import Any

from taxofit.inputs import Given, Inputs, load_inputs
from taxofit.lexicon.binding import Binding, bind
from taxofit.progress import Progress
from taxofit.spec import JobSpec


def describe(inputs: Inputs, binding: Binding) -> dict[str, Any]:
    embeddings = inputs.embeddings
    about = {
        "name": embeddings.name,
        "words": len(embeddings.words),
        "dimensions": embeddings.vectors.shape[1],
        "first_words": embeddings.words[:10],
        "notes": embeddings.notes,
    }
    return {"embeddings": about, **binding.report}


def dry_run(spec: JobSpec, given: Given, progress: Progress) -> dict[str, Any]:
    with progress.stage("reading"):
        inputs = load_inputs(spec, given, progress)
    with progress.stage("constraints"):
        return describe(inputs, bind(inputs.lexicons, inputs.embeddings, compose=spec.method != "none"))
