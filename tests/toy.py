"""A vocabulary with a planted fault: words of one topic lie together, whatever they mean."""

from types import SimpleNamespace

import numpy as np

TOPICS = [
    "cheap inexpensive affordable costly expensive price",
    "hot warm cold chilly weather",
    "tiger lion cat feline dog wolf canine animal",
    "heart attack disease infarction artery",
    "sofa couch settee table furniture leg",
    "c++ c# mg/dl <script> =1+1 r&d Paris new_york",
]
WORDS = [word for topic in TOPICS for word in topic.split()]
PAIRS = [
    ("cheap", "inexpensive", "synonym"),
    ("cheap", "affordable", "synonym"),
    ("costly", "expensive", "synonym"),
    ("hot", "warm", "synonym"),
    ("cold", "chilly", "synonym"),
    ("sofa", "couch", "synonym"),
    ("heart attack", "infarction", "synonym"),
    ("cheap", "costly", "antonym"),
    ("cheap", "expensive", "antonym"),
    ("hot", "cold", "antonym"),
    ("<script>", "=1+1", "antonym"),
    ("tiger", "feline", "hypernym"),
    ("lion", "feline", "hypernym"),
    ("cat", "feline", "hypernym"),
    ("dog", "canine", "hypernym"),
    ("wolf", "canine", "hypernym"),
    ("feline", "animal", "hypernym"),
    ("canine", "animal", "hypernym"),
    ("sofa", "furniture", "hypernym"),
    ("table", "furniture", "hypernym"),
    ("heart attack", "heart disease", "hypernym"),
    ("heart disease", "disease", "hypernym"),
    ("leg", "table", "meronym"),
    ("sofa", "settee", "forbidden"),
]
RATINGS = (
    "cheap,inexpensive,9\ncheap,costly,1\nhot,warm,8\nhot,cold,0.5\nsofa,couch,9.5\ncheap,tiger,2\nhot,unheard,3\n"
)


def vectors(dimensions=32):
    random = np.random.default_rng(0)
    centres = np.repeat(random.standard_normal((len(TOPICS), dimensions)), [len(t.split()) for t in TOPICS], axis=0)
    return (centres + 0.6 * random.standard_normal(centres.shape)).astype(np.float32)


def write(folder):
    files = SimpleNamespace(vectors=folder / "toy.vec", lexicon=folder / "terms.csv", ratings=folder / "ratings.csv")
    files.vectors.write_text(
        "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, vectors(), strict=True))
    )
    files.lexicon.write_text("word1,word2,relation\n" + "".join(",".join(pair) + "\n" for pair in PAIRS))
    files.ratings.write_text(RATINGS)
    return files
