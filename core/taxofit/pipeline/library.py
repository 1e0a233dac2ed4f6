"""`taxofit.fit`, `inspect` and `evaluate`, which run in the caller's process, on the caller's own files."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from taxofit.choices import DEFAULT_BENCHMARKS, DEFAULT_METHOD, Device, MethodName, Pooling
from taxofit.errors import InputError, checks_arguments
from taxofit.evaluation.benchmarks import score_benchmarks
from taxofit.evaluation.loading import load_benchmarks
from taxofit.evaluation.paired import paired_tests
from taxofit.lexicon.lexicon import Lexicon
from taxofit.model import Model, data_of, load
from taxofit.pipeline.inputs import Given
from taxofit.pipeline.inspection import dry_run
from taxofit.pipeline.spec import JobSpec
from taxofit.resources.catalogue import catalogue
from taxofit.support.atomic import expand_home, new_folder
from taxofit.support.progress import Progress, Update
from taxofit.support.unpacking import UserFile
from taxofit.vectors.embeddings import Embeddings

EmbeddingsSource = Embeddings | str | Path
LexiconSource = Lexicon | str | Path | Mapping[str, Any]
LexiconSources = Sequence[LexiconSource] | LexiconSource | None
Listener = Callable[[Update], None] | None


@checks_arguments
def fit(
    embeddings: EmbeddingsSource,
    lexicons: LexiconSources = None,
    *,
    method: MethodName = DEFAULT_METHOD,
    params: Mapping[str, bool | int | float | str] | None = None,
    seed: int = 0,
    device: Device = "auto",
    benchmarks: Sequence[str | Path] = DEFAULT_BENCHMARKS,
    max_words: int | None = None,
    member: str | None = None,
    language: str = "en",
    layer: int | None = None,
    pooling: Pooling = "auto",
    words: str | Path | None = None,
    sentences: str | Path | None = None,
    out: str | Path | None = None,
    on_progress: Listener = None,
) -> Model:
    """Retrofit embeddings to lexicons.

    Args:
        embeddings: A vector file, a name from the catalogue, `hf:ORG/MODEL[@REVISION]`, or an `Embeddings`.
        lexicons: Names from the catalogue, files or `Lexicon`s; later ones win conflicts. By default the wordnet of
            `language`. To replace a guess, give a dict of `source` and any of `read_lexicon`'s options.
        method: How to fit. docs/methods.md describes each.
        params: The method's own parameters, as in `{"epochs": 5}`.
        seed: The same seed, inputs and CPU give the same vectors.
        device: `auto`, `cpu` or `cuda`.
        benchmarks: Names from the catalogue or files, on which the report scores the model before and after.
        max_words: Keep only this many first words of the embeddings.
        member: The file to read in a zip that has several.
        language: Of the whole job: how words are matched, which labels are read, and the default lexicon.
        layer: For a transformer: 0 is the input embeddings, and the default is the last layer.
        pooling: For a transformer: how a word's vector is made from its tokens' states.
        words: For a transformer: a file of words, one to a line, as the vocabulary.
        sentences: For a transformer: a text to average each word in or, for df-encoder, to train on and protect.
        out: A new folder for the model. By default a temporary one, which lasts as long as the model does.
        on_progress: Is called with the job's `stage`, its `progress` from 0 to 1, and its `losses` so far.

    Returns:
        The model. Its `report` says what changed.
    """
    spec, given = local_job(embeddings, lexicons, _job_options(locals()))
    folder = expand_home(out) if out else Path(tempfile.mkdtemp(prefix="taxofit-"))
    try:
        with new_folder(folder) as draft:
            from taxofit.pipeline.job import build_model  # loads torch

            build_model(spec, given, draft, Progress(on_progress))
    except BaseException:
        if not out:
            folder.rmdir()
        raise
    model = load(folder)
    if not out:
        weakref.finalize(model, shutil.rmtree, folder, ignore_errors=True)
    return model


@checks_arguments
def inspect(
    embeddings: EmbeddingsSource, lexicons: LexiconSources = None, *, on_progress: Listener = None, **options: Any
) -> dict[str, Any]:
    """What `fit` would read, match, miss and find in conflict, without fitting anything.

    Args:
        embeddings, lexicons, on_progress: As for `fit`.
        options: Any other argument of `fit` but `out`, so that one set of options serves both.

    Returns:
        The `embeddings`, `lexicons` and `constraints` parts of a report, and `findings`: every term that is missing,
        composed or left out, and every conflict.
    """
    return dry_run(*local_job(embeddings, lexicons, options), Progress(on_progress))


@checks_arguments
def evaluate(
    model: Model, benchmarks: Sequence[str | Path] = DEFAULT_BENCHMARKS, *, against: Model | None = None
) -> dict[str, Any]:
    """Score a model, before and after fitting.

    Args:
        model: From `load` or `fit`.
        benchmarks: Names from the catalogue, or files of rated pairs, labelled pairs or analogies.
        against: Another model, to test each correlation against.

    Returns:
        `scores` and `missing_benchmarks` as in a report, and the tests under `against`.
    """
    names = list(map(str, [benchmarks] if isinstance(benchmarks, str | Path) else benchmarks))
    files = {name: UserFile.of(name) for name in names if name not in catalogue()["benchmarks"]}
    datasets, missing = load_benchmarks(names, files)
    result = {"scores": score_benchmarks(data_of(model), datasets), "missing_benchmarks": missing}
    return result | ({"against": paired_tests(data_of(model), data_of(against), datasets)} if against else {})


def _job_options(arguments: dict[str, Any]) -> dict[str, Any]:
    return {
        name: arguments[name] for name in arguments.keys() & JobSpec.model_fields.keys() - {"embeddings", "lexicons"}
    }


def local_job(embeddings: EmbeddingsSource, lexicons: LexiconSources, options: dict[str, Any]) -> tuple[JobSpec, Given]:
    """Name each object and path, so that a spec can refer to it."""
    if for_service := sorted(options.keys() & {"alias", "dry_run"}):
        raise InputError(f"{for_service[0]} is for a server's jobs. Here, `inspect` is the dry run.")
    given: dict[str, Any] = {}

    def name(source: Any) -> Any:
        if isinstance(source, Mapping) and "source" in source:
            return {**source, "source": name(source["source"])}
        if isinstance(source, Embeddings | Lexicon):
            given[label := f"{source.name} (object {len(given) + 1})"] = source
            return label
        # A Path is always a file, even one that has a catalogue's name.
        return os.path.join(".", expand_home(source)) if isinstance(source, Path) else source  # noqa: PTH118

    def names(sources: Any) -> list[Any]:
        return [name(source) for source in (sources if isinstance(sources, list | tuple) else [sources])]

    fields = {key: name(value) for key, value in options.items() if value is not None}
    for key, sources in {"lexicons": lexicons, "benchmarks": options.get("benchmarks")}.items():
        if sources is not None:
            fields[key] = names(sources)
    spec = JobSpec.parse(embeddings=name(embeddings), **fields)
    for source in spec.files():
        if source not in given:
            given[source] = local_file(source)
    return spec, given


def local_file(source: str | Path) -> UserFile:
    file = UserFile.of(source)
    if not file.path.exists():
        known = ", ".join(name for section in catalogue().values() for name in section)
        raise InputError(f"There is no file {source}. If you meant a name from the catalogue, it has: {known}.")
    return file
