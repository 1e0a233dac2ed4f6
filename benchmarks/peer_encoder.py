"""sentence-transformers behind a plain FastAPI route. It is `async`, since threads would fight over torch's own."""

import os

from fastapi import Body, FastAPI
from sentence_transformers import SentenceTransformer

model = SentenceTransformer(os.environ["MODEL"], device="cpu")
app = FastAPI()


@app.post("/v1/embeddings")
async def embeddings(input: str = Body(embed=True)):
    return {"data": [{"embedding": model.encode(input, show_progress_bar=False).tolist()}]}
