"""Many clients query while a job runs and an alias flips. No answer may fail, or mix two models."""

import argparse
import asyncio
import random
import time
from collections import Counter
from itertools import cycle

import httpx2 as httpx
import numpy as np
import psutil

import taxofit
from benchmarks.cluster import Cluster


async def soak(cluster, vectors, folders, seconds, clients):
    models = {cluster.publish(folder): taxofit.load(folder) for folder in folders}
    server, words = cluster.api(), next(iter(models.values())).words[:20_000]
    source = server.client.upload(vectors)["source"]
    job = server.client.submit(source, method="df", params={"epochs": 1000})["id"]
    tally, answers, latencies, memory = Counter(), [], [], []
    deadline = time.monotonic() + seconds

    async def ask():
        async with httpx.AsyncClient(base_url=server.url, timeout=30, verify=False) as http:
            while time.monotonic() < deadline:
                start, response = time.monotonic(), await http.get("/neighbors", params={"word": random.choice(words)})
                latencies.append(time.monotonic() - start)
                tally[response.status_code] += 1
                answers.append(response.json())

    async def flip():
        for id in cycle(models):
            if time.monotonic() > deadline:
                return
            await asyncio.to_thread(server.client.set_alias, "default", id)
            used = psutil.Process(server.process.pid).memory_info()
            memory.append((used.rss - used.shared) / 2**20)
            await asyncio.sleep(0.25)

    await asyncio.gather(flip(), *(ask() for _ in range(clients)))
    state = server.client.job(job)["state"]
    mixed = sum(
        not np.allclose(
            models[answer["model"]].similarities([(answer["word"], near["word"]) for near in answer["results"]]),
            [near["score"] for near in answer["results"]],
            atol=1e-4,
        )
        for answer in answers
        if "model" in answer
    )
    print(
        f"statuses {dict(tally)}, from each model {list(Counter(answer.get('model') for answer in answers).values())}"
    )
    print(f"mixed answers {mixed}, alias switches {len(memory)}, the job is {state}")
    print(f"latency p50 and p99 {np.percentile(latencies, [50, 99]).round(3)} s")
    print(f"own memory by quarter {[round(max(part)) for part in np.array_split(memory, 4)]} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", help="for the job that runs meanwhile")
    parser.add_argument("models", nargs=2, help="two model folders of those vectors")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--clients", type=int, default=64)
    arguments = parser.parse_args()
    with Cluster() as running:
        asyncio.run(soak(running, arguments.vectors, arguments.models, arguments.seconds, arguments.clients))
