"""The HTTP API beside gensim behind FastAPI, one process each. Needs `wrk`."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import httpx2 as httpx
import numpy as np
import orjson
import psutil

import taxofit
from benchmarks.cluster import Cluster, free_port
from benchmarks.speed import as_gensim, report, timed
from taxofit.model import data_of

ROUTES = {"similarity": ["a", "b"], "neighbors": ["word"], "analogy": ["a", "b", "c"]}
SCRIPT = """
local paths, n = {}, 0
init = function()
  local route, json = os.getenv("POST_TO"), {["Content-Type"] = "application/json"}
  for line in io.lines(os.getenv("PATHS")) do
    paths[#paths + 1] = route == "" and wrk.format("GET", line) or wrk.format("POST", route, json, line)
  end
end
request = function() n = n % #paths + 1; return paths[n] end
"""


def load(url, paths, folder, post_to="", clients=8):
    """Requests a second, and the 99th percentile. With `post_to`, `paths` are bodies for that route."""
    (folder / "paths").write_text("\n".join(paths))
    (folder / "load.lua").write_text(SCRIPT)
    command = ["wrk", "-t1", f"-c{clients}", "-d4s", "--latency", "-s", folder / "load.lua", url]
    output = subprocess.check_output(
        command, env=os.environ | {"PATHS": str(folder / "paths"), "POST_TO": post_to}, text=True
    )
    assert "Non-2xx" not in output, output
    return float(re.search(r"Requests/sec:\s+(\S+)", output)[1]), re.search(r"99%\s+(\S+)", output)[1]


def two_workers(cluster, paths):
    server = cluster.api("--workers", 2)
    load(server.url, paths, cluster.folder)  # each opens the model
    rate, p99 = load(server.url, paths, cluster.folder)
    usage = [child.memory_info() for child in psutil.Process(server.process.pid).children()]
    own = max(memory.rss - memory.shared for memory in usage)
    print(f"GET /neighbors with two workers {rate:,.0f}/s, p99 {p99}; a worker's own memory {own / 2**20:.0f} MB")


def main(folder, with_peer):
    model, random = taxofit.load(folder), np.random.default_rng(7)

    def draw(count, roles):
        rows = random.integers(len(data_of(model).vocabulary), size=(count, len(roles)))
        return [dict(zip(roles, data_of(model).vocabulary.words(some), strict=True)) for some in rows]

    with Cluster() as cluster:
        cluster.publish(folder)
        start_up, ours = timed(cluster.api)
        first, _ = timed(lambda: ours.client.neighbors(**draw(1, ["word"])[0]))
        print(f"start-up {start_up:.2f} s, first query {first:.2f} s")
        urls = [ours.url]
        if with_peer:
            port = free_port()
            command = [sys.executable, "-m", "uvicorn", "benchmarks.peer_server:app", "--no-access-log", "--port", port]
            cluster.start(command, port, env=os.environ | {"MODEL": str(folder)})
            urls.append(f"http://127.0.0.1:{port}")
        for route, roles in ROUTES.items():
            paths = [f"/{route}?{urlencode(query)}" for query in draw(30_000, roles)]
            results = [load(url, paths, cluster.folder) for url in urls]
            shown = "   peer ".join(f"{rate:8,.0f}/s, p99 {p99:>8}" for rate, p99 in results)
            print(f"GET /{route:11} taxofit {shown}   {results[0][0] / results[-1][0]:.2f}x", flush=True)
        two_workers(cluster, [f"/neighbors?{urlencode(query)}" for query in draw(30_000, ["word"])])
        if with_peer:
            peer, items, http = (
                as_gensim(model.words, data_of(model).fitted.vectors),
                draw(10_000, "ab"),
                httpx.Client(),
            )

            def batch():
                response = http.post(
                    f"{ours.url}/similarity",
                    content=orjson.dumps({"items": items}),
                    headers={"Content-Type": "application/json"},
                )
                return orjson.loads(response.content)["results"]

            sides = batch, lambda: [peer.similarity(item["a"], item["b"]) for item in items]
            report(
                "10,000 similarities", *(1000 * np.median([timed(side)[0] for _ in range(9)]) for side in sides), "ms"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    main(arguments.model.resolve(), not arguments.no_peer)
