"""Load what a job spec names.

A name is never taken for a path here. Whoever accepts a job decides which files it may read, and
hands them over in `given`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from xxhash import xxh3_128

from taxofit.errors import InputError
from taxofit.languages import ENGLISH, NEUTRAL, language_named, language_of
from taxofit.languages.base import Language
from taxofit.languages.english.fallows import fallows
from taxofit.languages.english.inheritance import with_wordnet_links
from taxofit.languages.english.moby import moby
from taxofit.languages.english.wordnet import wordnet
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.reading import read_lexicon
from taxofit.pipeline.spec import JobSpec, LexiconFile
from taxofit.pipeline.teacher import Teacher
from taxofit.resources.catalogue import catalogue, fetch
from taxofit.support.progress import Progress
from taxofit.support.unpacking import UserFile
from taxofit.vectors.embeddings import Embeddings
from taxofit.vectors.reading import read_embeddings

Given = Mapping[str, Any]  # for each of `JobSpec.files`: a UserFile, Embeddings or a Lexicon
_BUILT_IN: dict[str, Callable[[], Lexicon]] = {"wordnet": wordnet, "fallows": fallows, "moby": moby}


@dataclass
class Inputs:
    embeddings: Embeddings
    lexicons: list[Lexicon]
    language: Language
    spec: JobSpec  # as it was followed: a transformer's commit, pooling and layer are filled in
    teacher: Teacher | None


def load_inputs(spec: JobSpec, given: Given, progress: Progress) -> Inputs:
    files = _default_lexicons(spec) if spec.lexicons is None else spec.lexicon_files()
    lexicons = [_lexicon(spec, file, given) for file in files]
    lexicons.sort(key=lambda lexicon: lexicon.least_cosine is None)  # so loose a one must win no conflict
    language = _stated_language(spec, lexicons)
    if spec.embeddings.startswith("hf:"):
        from taxofit.pipeline.transformer_source import transformer_embeddings  # transformers is slow to import

        embeddings, teacher = transformer_embeddings(spec, given, lexicons, language, progress.advance)
        spec = teacher.spec
    else:
        embeddings, teacher = _embeddings(spec, given, progress), None
    language = language or language_of(_in_general_use(embeddings, lexicons, teacher))
    if spec.lexicons is None and language is NEUTRAL:
        if spec.method != "none":
            raise InputError(
                f"{embeddings.name} does not look English (it starts with {embeddings.words[:5]}), and WordNet "
                "would match the wrong words. Set `language`, give a lexicon, or list `wordnet` if it is English."
            )
        lexicons = []
    return Inputs(embeddings, lexicons, language, spec, teacher)


def _default_lexicons(spec: JobSpec) -> list[LexiconFile]:
    code = language_named(spec.language).code
    wordnets = {entry["language"]: name for name, entry in catalogue()["lexicons"].items() if entry.get("default")}
    if code not in wordnets and spec.method != "none":
        raise InputError(
            f"The catalogue has no wordnet for the language {spec.language!r}, only for {', '.join(sorted(wordnets))}. "
            "Give a lexicon of your own, such as a LibreOffice thesaurus."
        )
    return [LexiconFile(source=wordnets[code])] if code in wordnets else []


def _stated_language(spec: JobSpec, lexicons: list[Lexicon]) -> Language | None:
    """`en` is only the default, so then the lexicons may say. If they do not, the words must."""
    if (language := language_named(spec.language)) is not ENGLISH:
        return language
    if any(file.source == "wordnet" for file in spec.lexicon_files()):
        return ENGLISH
    others = [language_named(lexicon.language) for lexicon in lexicons if lexicon.language]
    return next((language for language in others if language is not ENGLISH), None)


def _in_general_use(embeddings: Embeddings, lexicons: list[Lexicon], teacher: Teacher | None) -> list[str]:
    """A file starts with its commonest words, but a transformer's table with the user's own terms."""
    if not teacher:
        return embeddings.words
    terms = {term for lexicon in lexicons if not lexicon.is_dictionary for term in lexicon.terms}
    return [word for word in embeddings.words if word not in terms] or embeddings.words


def _lexicon(spec: JobSpec, file: LexiconFile, given: Given) -> Lexicon:
    if (name := file.source) in _BUILT_IN:
        return _BUILT_IN[name]()
    if entry := catalogue()["lexicons"].get(name):
        lexicon = read_lexicon(UserFile(fetch("lexicons", name)[0], name), encoding="utf-8")
        lexicon.language = entry["language"]
    elif isinstance(given[name], Lexicon):
        lexicon = given[name].as_thesaurus() if file.thesaurus else given[name]
    else:
        lexicon = read_lexicon(given[name], language=spec.language, **file.model_dump(exclude={"source"}))
    # An English wordnet has its own links, which may well be newer.
    borrows = lexicon.wordnet_ids and language_named(lexicon.language or "und") is not ENGLISH
    return with_wordnet_links(lexicon) if borrows else lexicon


def _embeddings(spec: JobSpec, given: Given, progress: Progress) -> Embeddings:
    source = given.get(spec.embeddings)
    if isinstance(source, Embeddings):
        words, vectors = source.words[: spec.max_words], source.vectors[: spec.max_words]
        return replace(source, words=words, vectors=vectors, notes=list(source.notes))
    source = source or UserFile(fetch("vectors", spec.embeddings, progress.advance)[0], spec.embeddings)
    return read_embeddings(source, max_words=spec.max_words, member=spec.member)


def fingerprints(inputs: Inputs) -> dict[str, Any]:
    """Hashes of the inputs as read, so that the same data has the same hash in any file format."""

    def digest(words: list[str], *arrays: Any) -> str:
        state = xxh3_128("\n".join(words).encode(errors="replace"))
        for array in arrays:
            state.update(array.view("u1").data)
        return state.hexdigest()

    return {
        "embeddings": digest(inputs.embeddings.words, inputs.embeddings.vectors),
        "lexicons": {each.name: digest(each.terms, each.links, each.concept_links) for each in inputs.lexicons},
    }
