"""What one would write without taxofit: gensim behind plain FastAPI routes."""

import os

from fastapi import FastAPI

import taxofit
from benchmarks.speed import as_gensim

model = taxofit.load(os.environ["MODEL"])
vectors = as_gensim(model.words, model.fitted.vectors)
app = FastAPI()


@app.get("/similarity")
async def empty(a: str, b: str, model: str = "default", space: str = "fitted"):
    return {}


@app.get("/neighbors")
def neighbors(word: str, k: int = 10):
    return vectors.most_similar(word, topn=k)


@app.get("/analogy")
def analogy(a: str, b: str, c: str, k: int = 10):
    return vectors.most_similar([b, c], [a], topn=k)
