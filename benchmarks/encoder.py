"""A `df-encoder` model beside sentence-transformers: texts a second in training, and in serving."""

import argparse
import tempfile
from itertools import islice
from random import Random

import numpy as np
import torch
from datasets import Dataset
from sentence_transformers import SentenceTransformer, SentenceTransformerTrainer, SentenceTransformerTrainingArguments
from sentence_transformers.sentence_transformer.losses import TripletLoss

import taxofit
from benchmarks.speed import report, timed
from taxofit.languages import ENGLISH
from taxofit.lexicon.relations import Relation
from taxofit.pipeline.spec import hub_model
from taxofit.resources.hub import download
from taxofit.training.transformers.transformer import Transformer
from taxofit.training.transformers.tuning import Step, Targets, Tuner

STEPS, TRIPLES = 30, 40


def training(folder):
    """Both sides get the same triples. Ours also has three more texts to a step, for its other losses."""
    contrasts = list(islice(ENGLISH.contrasts(list(Relation), Random(0)), STEPS * TRIPLES))
    columns = {name: [getattr(each, name) for each in contrasts] for name in ("text", "near", "far")}
    source = Transformer("source", folder, torch.device("cpu"))
    held, demands = Targets(["a word"], source.embed(["a word"])), np.full(TRIPLES, 0.4, np.float32)
    subjects = np.repeat(held.vectors, TRIPLES, axis=0)
    steps = (
        Step(*(texts[start : start + TRIPLES] for texts in columns.values()), demands, demands, subjects, *[held] * 3)
        for start in range(0, len(contrasts), TRIPLES)
    )
    tuner = Tuner(source, np.zeros_like(held.vectors[0]), 1)
    ours = timed(lambda: tuner.run(steps, STEPS, 1e-4, lambda share: None))[0]
    for precision in {}, {"bf16": True}:
        peer = SentenceTransformer(str(folder), device="cpu")
        with tempfile.TemporaryDirectory() as scratch:
            options = {
                "per_device_train_batch_size": TRIPLES,
                "num_train_epochs": 1,
                "save_strategy": "no",
                "use_cpu": True,
            }
            arguments = SentenceTransformerTrainingArguments(scratch, disable_tqdm=True, **options, **precision)
            trainer = SentenceTransformerTrainer(peer, arguments, Dataset.from_dict(columns), loss=TripletLoss(peer))
            report(f"train on {3 * len(contrasts):,} texts", ours, timed(trainer.train)[0], note=str(precision or ""))


def serving(model, folder):
    peer, sentences = SentenceTransformer(str(folder), device="cpu"), Random(0).sample(ENGLISH.sentences(), 2000)
    passages = [" ".join(sentences[start : start + 12]) for start in range(0, 1200, 12)]
    sides = model.encode, peer.encode
    for encode in sides:
        encode(sentences[:50])
    for work, texts in {"encode 2,000 sentences": sentences, "encode 100 passages": passages}.items():
        report(work, *(timed(lambda encode=encode, texts=texts: encode(texts))[0] for encode in sides))
    report(
        "encode one by one",
        *(timed(lambda each=each: list(map(each, sentences[:250])))[0] * 4 for each in sides),
        unit="ms",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__ + " The peer's trainer needs `datasets` and `accelerate`.")
    parser.add_argument("model", help="the folder of a df-encoder model")
    model = taxofit.load(parser.parse_args().model)
    folder = download(*hub_model(model.report["spec"]["embeddings"]))
    serving(model, folder)
    training(folder)


if __name__ == "__main__":
    main()
