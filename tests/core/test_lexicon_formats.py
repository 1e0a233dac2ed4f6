"""Formats recognise themselves, every guess can be replaced, and anything else is refused."""

import csv
import io
import json
import tracemalloc
import xml.etree.ElementTree as ElementTree

import fastobo
import numpy as np
import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import taxofit
from taxofit import Embeddings, TaxofitError, read_embeddings, read_lexicon
from taxofit.evaluation.benchmark_files import read_benchmark
from taxofit.languages.english.wordnet import definitions, examples
from taxofit.support.unpacking import UserFile
from tests.core.test_reading_lexicons import LMF, ONTOLOGIES, TURTLE, unordered

HOT = {
    ("hot", "warm", "synonym"),
    ("heated", "hot", "synonym"),
    ("cold", "hot", "antonym"),
    ("big", "small", "antonym"),
}
WIDE = {
    "lists": 'word,synonyms,antonyms\nhot,"warm, heated",cold\nbig,,small\n',
    "any order": "Antonyms;Notes;Synonyms;Headword\ncold;x;warm|heated;hot\nsmall;y;-;big\n",
    "numbered": "id\tAdjective\tSynonym 1\tSynonym 2\tAntonym\n1\thot\twarm\theated\tcold\n2\tbig\t\tn/a\tsmall\n",
    "line breaks": 'term,synonyms,opposite\nhot,"warm\nheated",cold\nbig,,small\n',
    "pandas": ",word,synonyms,antonyms\n0,hot,\"['warm', 'heated']\",['cold']\n1,big,[],['small']\n",
    "a row each": "My sheet\nword,synonym,antonym\nhot,warm,cold\nhot,heated,\nbig,,small\n",
    "other commas": "word,同义词,反义词\nhot,warm、heated,cold\nbig\uff0c\uff0csmall\n",
}
OWL = """@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix o: <http://www.geneontology.org/formats/oboInOwl#> .
:Injury a owl:Class ; rdfs:subClassOf owl:Thing .
:C002 rdfs:label "sprain"@en, "Verstauchung"@de ; o:hasExactSynonym "wrench" ; o:hasBroadSynonym "hurt" ;
    rdfs:subClassOf :Injury, [ a owl:Restriction ] .
:C003 rdfs:label "strain" ; rdfs:subClassOf :Injury ; owl:deprecated true .
:causes a owl:ObjectProperty ; rdfs:label "causes" ."""
GRAPHS = {
    "nodes": [
        {"id": "X:1", "lbl": "injury"},
        {"id": "X:2", "lbl": "sprain", "meta": {"synonyms": [{"pred": "hasExactSynonym", "val": "wrench"}]}},
        {"id": "X:3", "lbl": "strain", "meta": {"deprecated": True}},
    ],
    "edges": [
        {"sub": "X:2", "pred": "is_a", "obj": "X:1"},
        {"sub": "X:3", "pred": "is_a", "obj": "X:1"},
        {"sub": "X:1", "pred": "BFO:0000050", "obj": "X:2"},
    ],
}
SPRAINS = {
    "owl": OWL,
    "obo-graphs": json.dumps({"graphs": [GRAPHS]}),
    "mythes": "UTF-8\nsprain|1\n(noun)|sprain|wrench (informal)|injury (generic term)|pain (related term)\n",
    "wn-lmf": LMF[LMF.index("<LexicalResource") :],
    "skos": TURTLE + '<urn:3> skos:prefLabel "strain" ; skos:broader <urn:1> ; '
    "<http://www.w3.org/2002/07/owl#deprecated> true .",
    "obo": '[Term]\nname: sprain {a="b"}  ! c\nid: X:2\nis_a: X:1!injury\nexact_synonym: "wrench" []\nmine: x\n'
    '[Term]\nid: X:1\nname: injury\nsynonym: "harm" narrow\n',
}


@pytest.mark.parametrize("kind", WIDE)
def test_a_column_for_each_relation(write, kind):
    assert unordered(read_lexicon(write("sheet.csv", WIDE[kind])).pairs) == HOT


def test_a_workbook_is_read_and_one_of_several_sheets_must_be_named(tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(WIDE["lists"])):
        book.active.append([None, *row])
    book.create_sheet("Empty")
    book.save(path := tmp_path / "words.xlsx")
    assert unordered(read_lexicon(path).pairs) == HOT

    book.create_sheet("More").append(["two", 2, "synonym"])
    book.save(path)
    with pytest.raises(TaxofitError, match=r"\['Sheet', 'More'\].*`member`"):
        read_lexicon(path)
    assert read_lexicon(path, member="More").pairs == [("two", "2", "synonym")]


@pytest.mark.parametrize("format", SPRAINS)
def test_each_format_knows_its_own_files(write, format):
    lexicon = read_lexicon(write("file.txt", SPRAINS[format]))

    assert lexicon.read_as["format"] == format
    assert unordered(lexicon.pairs) == {("sprain", "wrench", "synonym"), ("sprain", "injury", "hypernym")}


def test_obo_gives_what_fastobo_finds(resource):
    path, names, stated = resource("formats/pato.obo"), {}, []
    for frame in fastobo.load(str(path)):
        clauses = {type(clause).__name__: clause for clause in frame}
        if isinstance(frame, fastobo.term.TermFrame) and "IsObsoleteClause" not in clauses:
            names[str(frame.id)] = name = clauses["NameClause"].name
            stated += [(name, clause) for clause in frame]
    expected = {(name, names[str(c.term)], "hypernym") for name, c in stated if c.raw_tag() == "is_a"}
    synonyms = [(name, c.synonym) for name, c in stated if c.raw_tag() == "synonym"]
    expected |= {(name, each.desc, "synonym") for name, each in synonyms if each.scope == "EXACT" and each.desc != name}

    assert unordered(read_lexicon(path).pairs) == unordered(expected)


def test_owl_gives_as_many_pairs_as_pronto_finds(resource):
    assert len(read_lexicon(resource("formats/aeo.owl")).pairs) == 265


def test_a_wordnet_borrows_the_links_of_another_in_its_file(resource):
    path = resource("formats/mini-lmf-1.0.xml")

    assert ("ejemplo", "información", "hypernym") in read_lexicon(path, language="es").pairs
    assert "ejemplo" not in read_lexicon(path).terms


@pytest.mark.parametrize(
    ("name", "content", "pairs"),
    [
        ("ant-species.txt", "a, b, c\n", ["a b synonym", "a c synonym", "b c synonym"]),
        ("antonyms.txt", "a, b, c\n", ["a b antonym", "a c antonym"]),
        ("synonyms.txt", "a, b|0.8\nc|2, d  # why, though\n", ["a b synonym", "c d synonym"]),
        ("synonyms.txt", 'inch, "\nhash, #\nc#, csharp\n', ['" inch synonym', "# hash synonym", "c# csharp synonym"]),
        ("synonyms.txt", "a,b\nc\uff0cd\ne\u060c f\n", ["a b synonym", "c d synonym", "e f synonym"]),
        ("ppdb.txt", 'inch in "\nbig large\n', ['" inch synonym', "in inch synonym", "big large synonym"]),
        ("words.tsv", 'inch\t"\tsynonym\nup\tdown\tantonym\n', ['" inch synonym', "down up antonym"]),
        ("synonyms.csv", "weight,word,other\n2,a,b\n", ["a b synonym"]),
        ("synonyms.txt", "a, b\nname, alias\n", ["a b synonym", "alias name synonym"]),
        ("t.txt", "word1 word2 relation pos\nup down antonym adv\n", ["down up antonym"]),
        ("tree.csv", "target,relation,source\ntree,is_a,oak\n", ["oak tree hypernym"]),
        (
            "sheet.csv",
            'term,synonyms\nglycol,"1,2-diol"\na,b,c\n',
            ["1,2-diol glycol synonym", "a b synonym", "a c synonym"],
        ),
        (
            "ppdb.txt",
            "51.8 51,8\nbig large huge\nup aloft\n",
            ["51,8 51.8 synonym", "big large synonym", "big huge synonym", "aloft up synonym"],
        ),
        ("th_de.dat", "UTF-8\nkind|1\n-|Kind|Balg (ugs.)\n", ["Balg Kind synonym"]),
        (
            "wn.tab",
            "00000001-n\tx:lemma\ta\u0650\n00000001-n\tx:lemma:root\tr\n00000001-n\tlemma\tb\n",
            ["a b synonym"],
        ),
        ("th.dat", "ISO8859-1\nup|1\n(adv)|aloft|down (antonym)\n", ["aloft up synonym", "down up antonym"]),
    ],
)
def test_what_people_type(write, name, content, pairs):
    assert unordered(read_lexicon(write(name, content)).pairs) == {tuple(pair.split()) for pair in pairs}


@pytest.mark.parametrize("name", ["wordnet_ant.txt", "not_synonyms.txt", "synonyms_and_antonyms.txt", "parents.txt"])
def test_a_name_that_only_hints_at_a_relation_settles_nothing(write, name):
    with pytest.raises(TaxofitError, match="does not say how"):
        read_lexicon(write(name, "hot cold icy\n"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("°C,℃", "utf-8"),
        ("Größe,Maß", "cp1252"),
        ("дом,жилище", "cp1251"),
        ("番茄,西红柿", "gbk"),
        ("żółty,złoty", "cp1250"),
    ],
)
def test_the_encoding_is_found(write, text, encoding):
    assert read_lexicon(write("t.csv", f"{text},synonym\n".encode(encoding))).terms == text.split(",")


def test_every_guess_is_shown_and_can_be_replaced(write):
    path = write("t.csv", "Wort;Nr;Gegenwort\nŽluť;1;modř\n".encode("cp852"))
    stated = {"format": "table", "encoding": "cp852", "relation": "antonym", "columns": {"Wort": "word", "3": "other"}}
    table = Embeddings(["žluť", "modř"], np.eye(2))

    (about,) = taxofit.inspect(table, {"source": path, **stated, "thesaurus": True}, language="cs")["lexicons"]

    assert about["read_as"] == stated | {"columns": {"Wort": "word", "Gegenwort": "other"}, "thesaurus": True}
    assert about["pairs"]["antonym"] == 1
    with pytest.raises(TaxofitError, match=r"line 2.*not text in utf-8"):
        read_lexicon(path, encoding="utf-8")


def test_inspect_lists_every_missing_term_and_conflict(write):
    rows = ["a,b,synonym", "b,a,antonym", *(f"a,unknown{number},synonym" for number in range(25))]

    report = taxofit.inspect(Embeddings(["a", "b"], np.eye(2)), write("t.csv", "\n".join(rows)))

    assert (report["lexicons"][0]["conflicts"], report["lexicons"][0]["missing"]) == (1, 25)
    assert [row["term"] for row in report["findings"]] == ["a", *(f"unknown{number}" for number in range(25))]


WORDS = st.from_regex(r"[a-z]{3,9}", fullmatch=True)
GROUPS = st.dictionaries(WORDS, st.lists(WORDS, min_size=1, max_size=4), min_size=2, max_size=8)


def as_xml(groups):
    root = ElementTree.Element("thesaurus")
    for word, others in groups.items():
        ElementTree.SubElement(root, "entry", word=word).text = ", ".join(others)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode")


def lines_of(template, between=", "):
    return lambda groups: "\n".join(
        template.format(word, between.join(others), number) for number, (word, others) in enumerate(groups.items())
    )


UNSUPPORTED = [
    *(yaml.safe_dump, json.dumps, as_xml, repr),
    lambda groups: yaml.safe_dump(groups, default_flow_style=None),
    lambda groups: "\n".join(json.dumps({word: others}) for word, others in groups.items()),
    *map(lines_of, ["s({2},'{0}',{1}).", "{0} = [{1}]", "{0}={1}", "- {0}, {1}", "{2}. {0}, {1}", "{0}: {1}"]),
    *map(lines_of, ["INSERT INTO words VALUES ({0}, {1});", "const {0} = ({1}) => {2};", "<li>{0}, {1}</li>"]),
    *map(lines_of, ["12:30:0{2} INFO {0} {1}", "00{2},1,0,2,0,0,0,(),{0},,", "[{0}]\nalso = {1}"]),
    lines_of("{0} 0.5 -0.2{2} 1.25"),
]


@settings(max_examples=400)
@given(GROUPS, st.sampled_from(UNSUPPORTED), st.sampled_from(["synonyms.txt", "data.csv", "antonyms"]))
def test_data_in_no_supported_format_is_refused(write, groups, spell, name):
    with pytest.raises(TaxofitError, match=f"{name} .*format that taxofit reads.*Solr"):
        read_lexicon(write(name, spell(groups)))


@settings(max_examples=100)
@given(st.integers(0, 100_000), st.integers(5, 40))
def test_prose_is_refused(write, start, count):
    for lines in (
        definitions()[start:][:count],
        [f"{each[0].capitalize()}." for each in examples()[start:] if each][:count],
    ):
        with pytest.raises(TaxofitError, match="format that taxofit reads"):
            read_lexicon(write("synonyms.txt", "\n".join(lines)))


def test_a_table_about_something_else_is_refused(write):
    with pytest.raises(TaxofitError, match="`columns`"):
        read_lexicon(write("staff.csv", "surname,town,job\nOak,Leeds,cook\nElm,York,clerk\n"))


@pytest.mark.parametrize("kind", ONTOLOGIES)
def test_a_long_run_of_blank_lines_is_no_burden(write, kind):
    head, _, tail = ONTOLOGIES[kind].partition("\n")

    assert len(read_lexicon(write("t", head + "\n" * 300_000 + tail)).pairs) == 2


def test_a_long_list_takes_memory_in_step_with_its_terms_and_still_pairs_all_with_all(write):
    path = write("synonyms.txt", ", ".join([*(f"unknown{number}" for number in range(4500)), "a", "b", "c"]))
    tracemalloc.start()
    report = taxofit.inspect(Embeddings(["a", "b", "c"], np.eye(3)), path, language="it")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert report["constraints"]["synonym"] == 3
    assert peak < 50e6  # its ten million pairs would take 290 MB as bare records


@pytest.mark.parametrize(
    "content",
    [
        '"V1" "V2"\n"oak" 0.5 1\n"an \\"elm\\"" 2 0.25\n',
        '"","V1","V2"\n"oak",0.5,1\n"an ""elm""",2,0.25\n',
        '"";"word";"V1";"V2"\n"1";"oak";0,5;1\n"2";"an ""elm""";2;0,25\n',
        '"word" "V1" "V2"\n"1" "oak" 0.5 1\n"2" "an \\"elm\\"" 2 0.25\n',
        ',word,0,1\n7,oak,0.5,1.0\n3,"an ""elm""",2.0,0.25\n',
        ',0,1,word\n0,0.5,1.0,oak\n1,2.0,0.25,"an ""elm"""\n',
        'x;y;word\n0,5;1;oak\n2;0,25;"an ""elm"""\n',
        'word,x,y\noak,0.5,1\n"an ""elm""",2,0.25\nTotal,2.5,1.25\n',
        '\tword\t0\t1\n0\toak\t0.5\t1.0\n1\t"an ""elm"""\t2.0\t0.25\n',
    ],
)
def test_vectors_as_r_and_pandas_save_them(write, content):
    table = read_embeddings(write("v.txt", content))

    assert (table.words, table.vectors.tolist()) == (["oak", 'an "elm"'], [[0.5, 1], [2, 0.25]])


def test_vectors_in_a_windows_encoding_keep_their_words(write):
    assert read_embeddings(write("v.txt", "дом 0.5 1\n дуб 2 0.25\n".encode("cp1251"))).words == ["дом", "дуб"]


def test_safetensors_and_parquet_are_named(tmp_path):
    import pyarrow.parquet
    import safetensors.numpy

    safetensors.numpy.save_file({"embeddings": np.eye(2)}, tmp_path / "a")
    pyarrow.parquet.write_table(pyarrow.table({"word": ["oak"]}), tmp_path / "b")
    for name, format in {"a": "safetensors", "b": "Parquet"}.items():
        with pytest.raises(TaxofitError, match=format):
            read_embeddings(tmp_path / name)


def test_a_benchmarks_rating_is_the_column_headed_as_one(write):
    rows = "1,a,b,900,0.3,7\n2,c,d,40,0.1,0\n3,e,f,5,0.2,2.5\n"

    assert read_benchmark(UserFile.of(write("b.csv", "id,word1,word2,count,score_sd,Rating\n" + rows))).gold == [
        7,
        0,
        2.5,
    ]
    with pytest.raises(TaxofitError, match="could be its rating"):
        read_benchmark(UserFile.of(write("b.csv", "id,word1,word2,x,y,z\n" + rows)))
