"""Send small jobs through a cluster while its parts are killed, frozen and wiped. None may be lost or doubled."""

import argparse
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle

import psutil
from redis import Redis

from benchmarks.cluster import Cluster, eventually

LEASE = 4
VECTORS = "".join(f"w{row} {row % 3}.5 {row % 5}.25 {row % 7}.125 1.0\n" for row in range(40))
LEXICON = "".join(f"w{row},w{row + 1},synonym\n" for row in range(0, 40, 2))


def frozen(process, seconds):
    process.send(signal.SIGSTOP)
    time.sleep(seconds)
    process.send(signal.SIGCONT)


def faults_of(cluster, embedded, disk):
    """Start the processes. Returns the API replicas, and each fault by name."""
    faults, choose = {}, random.Random(0).choice
    if not embedded:
        redis, postgres = cluster.redis(), cluster.postgres()

        def redis_down():
            redis.stop()
            time.sleep(LEASE)
            redis.start()
            redis.wait_until_listening()

        faults = {
            "Redis wiped": Redis(port=redis.port, host="127.0.0.1").flushall,
            "Redis frozen": lambda: frozen(redis, LEASE),
            "Redis down": redis_down,
            "database restarted": lambda: postgres.restart(signal.SIGQUIT),
        }
    apis = [cluster.api() for _ in range(2)]
    runners = apis if embedded else [cluster.worker() for _ in range(3)]

    def busy():
        with suppress(AssertionError):
            return choose(eventually(lambda: [runner for runner in runners if runner.job_processes()], 10))
        return choose(runners)

    def kill_child():
        for child in busy().job_processes():
            with suppress(psutil.Error):
                child.kill()

    def full_disk():
        """For longer than a lease, whatever is freed meanwhile."""
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as stream:
            for _ in range(int(15 * LEASE)):
                with suppress(OSError):
                    while stream.write(bytes(2**16)):
                        pass
                time.sleep(0.1)
        (disk / "filler").unlink(missing_ok=True)

    faults |= {"disk full": full_disk} if disk else {}
    return apis, {
        "job's process killed": kill_child,
        "runner killed": lambda: busy().restart(),
        "runner frozen past its lease": lambda: frozen(busy(), 1.5 * LEASE),
        "runner drained": lambda: busy().restart(signal.SIGTERM),
        "API killed": lambda: choose(apis).restart(),
    } | faults


def drill(count, embedded, pause):
    """Returns the tally of outcomes and of faults."""
    with Cluster(lease_seconds=LEASE, max_attempts=20) as cluster:
        apis, faults = faults_of(cluster, embedded, cluster.small_disk(32 + 2 * count))
        replicas = cycle(api.client for api in apis)

        def ask(call):
            return eventually(lambda: [call(next(replicas))])[0]

        vectors, lexicon = (
            ask(lambda client, content=content: client.call("POST", "/files", content=content))["source"]
            for content in (VECTORS, LEXICON)
        )

        def submit(number):
            spec = {"lexicons": [lexicon], "method": "df", "benchmarks": [], "seed": number}
            return ask(lambda client: client.submit(vectors, idempotency_key=f"job-{number}", **spec))["id"]

        def unfinished():
            return [job for job in ask(lambda client: list(client.items("jobs"))) if not job["finished"]]

        accepted, dealt = [], Counter()
        for name in cycle(faults):
            waiting = len(unfinished())
            accepted += [
                submit(number) for number in range(len(accepted), min(count, len(accepted) + max(0, 8 - waiting)))
            ]
            if len(accepted) == count and len(dealt) == len(faults):
                break
            faults[name]()
            dealt[name] += 1
            time.sleep(pause)
        with suppress(AssertionError):
            eventually(lambda: not unfinished(), 180)
        jobs = {job["id"]: job for job in ask(lambda client: list(client.items("jobs")))}
        models = ask(lambda client: list(client.items("models")))
        published = Counter(model["job"] for model in models)
        answering = [ask(lambda client, id=model["id"]: client.similarity("w0", "w1", model=id)) for model in models]
        time.sleep(LEASE / 2)
        done = {id for id, job in jobs.items() if job["state"] == "succeeded" and published[id]}
        refused = {id for id, job in jobs.items() if job["state"] == "failed" and "No space" in job["error"]}
        return {
            "accepted": len(accepted),
            "lost": len(set(accepted) - done - refused),
            "failed for a full disk": len(refused),
            "published twice": sum(times > 1 for times in published.values()) + len(jobs) - len(accepted),
            "models that answer": len(answering),
            "stray folders": len(list((cluster.settings["data_dir"] / "models").iterdir())) - len(models),
            "attempts": sum(job["attempts"] for job in jobs.values()),
        }, dict(dealt)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--embedded", action="store_true", help="two `taxofit serve` on SQLite, with no Redis")
    parser.add_argument("--pause", type=float, default=4, help="seconds between two faults")
    arguments = parser.parse_args()
    print(*drill(arguments.jobs, arguments.embedded, arguments.pause), sep="\n")
