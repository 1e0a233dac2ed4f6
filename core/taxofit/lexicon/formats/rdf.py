"""What SKOS and OWL files share: Turtle, N-Triples or RDF/XML, with labels in many languages."""

import re
from collections import defaultdict
from typing import Any

from taxofit.errors import InputError
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.ontology import Term, ontology
from taxofit.lexicon.lexicon import Lexicon

_TURTLE = re.compile(r"(?mi)^[ \t]*(@?(prefix\s+\S*:|base)\s*<|<\w+:[^>\s]+>\s+(<|a\s))")
_XML = re.compile(r"<(\w+:)?RDF[\s>]")


def is_rdf(source: LexiconText) -> bool:
    return bool(_XML.search(source.head) or _TURTLE.search(source.head))


class Statements:
    """A parsed file, and the `terms` that a reader has made of it so far."""

    def __init__(self, source: LexiconText) -> None:
        from rdflib import Graph

        self._source, self._languages = source, set[str]()
        self.terms: dict[str, Term] = defaultdict(Term)
        self.graph = Graph(store="SimpleMemory")
        is_xml = source.head.startswith("<") and _XML.search(source.head)
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", source.text)  # it is decoded already, whatever it declares
        try:
            # With no base of its own, a relative id would take in the working folder.
            self.graph.parse(data=text, format="xml" if is_xml else "turtle", publicID="file:///")
        except Exception as error:  # rdflib's parsers share no base class
            raise InputError(f"{source.file.name} is not valid RDF: {' '.join(str(error).split())[:200]}") from None

    def texts(self, *paths: Any) -> list[tuple[str, str]]:
        """Each subject with a label that is in the job's language, in a regional form of it, or untagged."""
        from rdflib import Literal

        found = []
        for subject, label in (pair for path in paths for pair in sorted(self.graph.subject_objects(path), key=str)):
            if isinstance(label, Literal) and label.strip():
                self._languages.add(tag := label.language or self._source.language)
                if self._source.speaks(tag):
                    found.append((str(subject), " ".join(label.split())))
        return found

    def lexicon(self, wanted: str) -> Lexicon:
        from rdflib import OWL

        source = self._source
        if not any(term.name for term in self.terms.values()):
            others = sorted(tag.lower() for tag in self._languages if not source.speaks(tag))
            advice = f"Set `language` to one of {others}." if others else "Is it a SKOS thesaurus or an OWL ontology?"
            raise InputError(f"{source.file.name} has no {wanted} in the language {source.language!r}. {advice}")
        deprecated = [
            str(id) for id, flag in self.graph.subject_objects(OWL.deprecated) if str(flag).lower() in ("true", "1")
        ]
        for id in self.terms.keys() & {*deprecated, *map(str, self.graph.subjects(object=OWL.DeprecatedClass))}:
            self.terms[id].is_obsolete = True
        return ontology(source.file.name, self.terms)
