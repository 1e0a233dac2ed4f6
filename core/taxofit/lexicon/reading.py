"""Read a lexicon file of any supported kind, told apart by content."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from taxofit.choices import LexiconFormatName
from taxofit.errors import InputError, checks_arguments, explain
from taxofit.lexicon.formats import lines, lmf, mythes, obo, obo_graphs, omw, owl, skos, solr, tables
from taxofit.lexicon.formats.base import LexiconFormat, LexiconText
from taxofit.lexicon.formats.plain import first_oddity
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.options import ReadAs
from taxofit.support.collector import collector_paused
from taxofit.support.text_files import read_decoded
from taxofit.support.unpacking import UserFile

# The first that recognises a file reads it.
FORMATS: dict[LexiconFormatName, LexiconFormat] = {
    "obo": LexiconFormat("OBO", obo.recognises, obo.read),
    "obo-graphs": LexiconFormat("OBO Graphs JSON", obo_graphs.recognises, obo_graphs.read),
    "wn-lmf": LexiconFormat("WN-LMF", lmf.recognises, lmf.read, is_general=True),
    "owl": LexiconFormat("OWL in RDF", owl.recognises, owl.read),
    "skos": LexiconFormat("SKOS", skos.recognises, skos.read),
    "mythes": LexiconFormat("MyThes", mythes.recognises, mythes.read, is_general=True),
    "omw-tab": LexiconFormat("Open Multilingual Wordnet tab files", omw.recognises, omw.read, is_general=True),
    "table": LexiconFormat("tables in CSV, TSV or xlsx", tables.recognises, tables.read),
    "solr": LexiconFormat("Solr synonyms", solr.recognises, solr.read),
    "lines": LexiconFormat("lines of a word and its relatives", lines.recognises, lines.read),
}
_OTHERS = {
    r'\A(\{\s*["}]|\[\s*[\[{"\]])': "JSON",
    r"\A(Prefix|Ontology) ?[(:]|<Ontology[\s>]": "OWL in a syntax other than RDF",
    r"\A<[?!\w]": "XML",
    r"(?m)^\w+\(.*\)\.$": "Prolog",
    r"(?m)^(---|[\w ]+:)$": "YAML",
}


@checks_arguments
def read_lexicon(
    path: str | Path | UserFile,
    *,
    format: LexiconFormatName | None = None,
    relation: str | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    member: str | None = None,
    thesaurus: bool | None = None,
    language: str = "en",
) -> Lexicon:
    """Read a table, a list, an ontology, a thesaurus or a wordnet. What is not stated here is guessed.

    Args:
        path: The file, which may be in gz, bz2, xz or zip.
        format: One of those in docs/formats.md, such as `table`, `solr` or `obo`.
        relation: How its words are related, where its rows do not say. By default the file's name must.
        encoding: Such as `utf-8` or `cp1251`.
        columns: What each column holds, by its heading or its number, as in `{"Wort": "word", "3": "antonym"}`.
        member: The file to read in a zip, or the sheet in a workbook.
        thesaurus: Whether it is a general thesaurus, whose pairs are weighed like a dictionary's and not trusted.
        language: Of the labels to take from a file that has several.

    Returns:
        A lexicon for `fit`. Its `pairs` are what the file states, `read_as` how it was read, and `notes` what was
        merged or dropped.
    """
    try:
        stated = ReadAs.model_validate({name: value for name, value in locals().items() if name in ReadAs.model_fields})
    except ValidationError as error:
        raise InputError(f"{explain(error.errors())}.") from None
    file = UserFile.of(path)
    text, encoding = read_decoded(file, encoding, member)
    source = LexiconText(file, text, stated, language)
    if not source.sample:
        raise InputError(f"{file.name} is empty.")
    format = format or ("table" if columns else _recognised(source))
    with collector_paused():
        lexicon = FORMATS[format].read(source)
    if unused := [name for name in ("relation", "columns") if getattr(stated, name) and name not in lexicon.read_as]:
        lexicon.notes.append(f"the stated `{unused[0]}` was not used, as the file says so itself")
    thesaurus = FORMATS[format].is_general if thesaurus is None else thesaurus
    lexicon.read_as = {"format": format, "encoding": encoding, **lexicon.read_as, "thesaurus": thesaurus}
    return lexicon.as_thesaurus() if thesaurus else lexicon


def _recognised(source: LexiconText) -> LexiconFormatName:
    for name, format in FORMATS.items():
        if format.recognises(source):
            return name
    kind = next((kind for pattern, kind in _OTHERS.items() if re.search(pattern, source.head)), None)
    what = f"looks like {kind}, which is not" if kind else f"({first_oddity(source)}) is not in"
    titles = ", ".join(f"{format.title} (`{name}`)" for name, format in FORMATS.items())
    raise InputError(
        f"{source.file.name} {what} a format that taxofit reads. Those are {titles}. If it is one, state its "
        "`format`, or a table's `columns`."
    )
