"""The names and defaults that the library, the API and the commands share. Importing them costs nothing."""

from typing import Final, Literal

MethodName = Literal[
    "df-plus", "df-encoder", "df", "retrofit", "counter-fit", "attract-repel", "lear", "hierarchy-fit", "lexsub", "none"
]
Device = Literal["auto", "cpu", "cuda"]
Pooling = Literal["auto", "model", "word", "all", "first", "last"]
SpaceName = Literal["fitted", "original", "subspace"]
AnalogyMethod = Literal["auto", "3cosadd", "3cosmul"]
RelationName = Literal["synonym", "antonym", "hypernym", "hyponym", "meronym", "sibling", "unrelated"]
Match = Literal["exact", "case", "separator", "composed", "encoded", "lexicon", "id"]
Direction = Literal["forward", "reverse", "none"]
ExportFormat = Literal[
    "npz",
    "word2vec",
    "word2vec-binary",
    "glove",
    "solr",
    "elasticsearch",
    "suggestions",
    "textattack",
    "model2vec",
    "sentence-transformers",
]
LexiconFormatName = Literal["obo", "obo-graphs", "wn-lmf", "owl", "skos", "mythes", "omw-tab", "table", "solr", "lines"]
Lengths = Literal["fitted", "original", "unit"]

DEFAULT_METHOD: Final = "df-plus"
DEFAULT_SPACE: Final = "fitted"
DEFAULT_FORMAT: Final = "npz"
DEFAULT_ALIAS = "default"
DEFAULT_BENCHMARKS = (
    *("simlex999", "simverb3000", "simverb500", "ws353", "ws353sim", "men"),
    *("hyperlex", "bless", "wbless", "bibless", "stsb"),
)
ENCODER_BENCHMARKS = (*DEFAULT_BENCHMARKS, "semantoneg", "cranfield")
LONGEST_TEXT = 20_000  # characters; the rest of a text is not read
DEFAULT_K = 10
DEFAULT_DIFF_K = 20
DEFAULT_RULE_K, DEFAULT_MIN_SCORE = 5, 0.7
