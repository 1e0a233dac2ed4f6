"""Read a lexicon file of any supported kind, told apart by content."""

import re
from pathlib import Path

from taxofit.delimited import delimiter_of, read_rows
from taxofit.errors import InputError
from taxofit.lexicon.graph import Lexicon, Rule
from taxofit.lexicon.pairs import Relation
from taxofit.lexicon.relation_names import meaning_of, relations_in
from taxofit.lexicon.solr import solr_rules
from taxofit.lexicon.tables import find_table, list_rules, table_rules, unnamed_relation
from taxofit.unpacking import UserFile, read_text
from taxofit.vectors.embeddings import shared_prefix


def read_lexicon(path: str | Path | UserFile, *, relation: str | None = None, language: str = "en") -> Lexicon:
    """Read CSV or TSV, a pair file, one line a word, Solr synonyms, OBO, SKOS or WN-LMF.

    `relation` is for files that do not state one, and is otherwise taken from the file's name.
    `language` chooses among the labels of a SKOS thesaurus.
    """
    file = UserFile.of(path)
    text = read_text(file)
    # Each of these readers has a library that is slow to import.
    if re.search(r"(?m)^\s*\[Term\]", text):
        from taxofit.lexicon.obo import read_obo

        return read_obo(file, text)
    if "<LexicalResource" in text[:4096]:
        from taxofit.lexicon.lmf import read_lmf

        return read_lmf(file, text)
    if rdf := re.search(r"(?mi)^\s*(?:(<\?xml|<rdf:)|@?(?:prefix\s+\S*:|base)\s*<|<\w+:[^>\s]+>\s)", text[:65_536]):
        from taxofit.lexicon.skos import read_skos

        return read_skos(file, text, "xml" if rdf[1] else "turtle", language)
    if re.match(r'\s*(\{\s*"|\[\s*[\[{"])', text):
        raise InputError(f"{file.name} is JSON. Save it as CSV with the columns word1, word2 and relation.")
    rules = _plain_rules(file, text, relation)
    prefix = shared_prefix([term for rule in rules for term in rule[:2]])
    if prefix:
        rules = [rule._replace(word=rule.word[len(prefix) :], other=rule.other[len(prefix) :]) for rule in rules]
    lexicon = Lexicon.from_rules(file.name, rules)
    if prefix:
        lexicon.notes.append(f"the prefix {prefix!r} was removed from every word")
    return lexicon


def _plain_rules(file: UserFile, text: str, relation: str | None) -> list[Rule]:
    named = [relation] if relation else relations_in(file.name)
    relation = named[0] if len(named) == 1 else None
    if re.search(r"(?m)^[^#\n\t\"]*=>", text):
        return solr_rules(file, text, relation or "synonym")
    rows = read_rows(file, text)
    if table := find_table(rows, relation) if rows else None:
        return table_rules(file, *table)
    # Lists are synonyms by custom, but bare pairs could be anything, and a wrong guess would ruin the fit.
    if not relation and rows and (named or max(len(row.cells) for row in rows) == 2):
        raise unnamed_relation(file)
    relation = relation or "synonym"
    if delimiter_of(text) == "," and meaning_of(relation) == (Relation.SYNONYM, False):
        return solr_rules(file, text, relation)
    return list_rules(rows, relation)
