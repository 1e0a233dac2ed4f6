"""What a job would read, match and miss, without fitting anything."""

from typing import Any

from taxofit.constraints.building import ConstraintSet, build_constraints
from taxofit.pipeline.inputs import Given, Inputs, load_inputs
from taxofit.pipeline.spec import JobSpec
from taxofit.support.progress import Progress


def describe(inputs: Inputs, constraint_set: ConstraintSet) -> dict[str, Any]:
    embeddings = inputs.embeddings
    about = {
        "name": embeddings.name,
        "words": len(embeddings.words),
        "dimensions": embeddings.vectors.shape[1],
        "first_words": embeddings.words[:10],
        "notes": embeddings.notes,
    }
    return {"embeddings": about, "language": inputs.language.code, **constraint_set.report}


def dry_run(spec: JobSpec, given: Given, progress: Progress) -> dict[str, Any]:
    with progress.stage("reading"):
        inputs = load_inputs(spec, given, progress)
    with progress.stage("constraints"):
        matched = build_constraints(inputs.lexicons, inputs.embeddings, inputs.language, spec.method != "none")
        return describe(inputs, matched) | {"findings": [row for each in matched.findings for row in each.rows()]}
