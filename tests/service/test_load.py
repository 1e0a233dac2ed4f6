"""Callers who ask for too much, or who leave."""

import json
import resource
import socket

import httpx2 as httpx
import numpy as np
import psutil
import pytest

import taxofit
from benchmarks.cluster import eventually
from taxofit import Embeddings, TaxofitError
from tests.service.conftest import assert_problem


def unfitted(words, dimensions):
    vectors = np.random.default_rng(0).normal(size=(len(words), dimensions))
    return taxofit.fit(Embeddings(words, vectors), [], method="none", benchmarks=[])


@pytest.fixture(scope="module")
def wide():
    return unfitted([f"w{row}" for row in range(4000)], 4096)


def asked(server, path, body):
    """A connection that has sent its request."""
    content = json.dumps(body).encode()
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    )
    connection.sendall(f"{head}\r\n\r\n".encode() + content)
    return connection


def is_idle(server):
    return psutil.Process(server.process.pid).cpu_percent(0.5) < 15


def test_heavy_batches_hold_up_nothing_quick_and_stop_when_their_callers_leave(cluster, wide):
    cluster.publish(wide.folder)
    server = cluster.api()
    batch = {"items": [{"word": f"w{row % 4000}"} for row in range(10_000)], "exact": True}  # 650 GB to read
    callers = [asked(server, "/neighbors", batch) for _ in range(100)]

    with httpx.Client(base_url=server.url, timeout=30) as http:
        assert_problem(refused := http.post("/neighbors", json=batch), 429, "TAXOFIT_MAX_HEAVY_REQUESTS")
        assert refused.headers["retry-after"]
        for path in "/readyz", "/metrics", "/jobs", "/similarity?a=w1&b=w2", "/neighbors?word=w1":
            assert http.get(path).status_code == 200
        assert http.post("/v1/embeddings", json={"input": "w1 w2"}).status_code == 200
        for caller in callers:
            caller.close()
        eventually(lambda: is_idle(server), 20)
        assert len(http.post("/neighbors", json={"items": batch["items"][:50]}).json()["results"]) == 50


@pytest.mark.parametrize("format", ["glove", "textattack"])
def test_an_export_gives_up_its_place_when_its_caller_leaves(cluster, wide, format):
    cluster.publish(wide.folder)
    server = cluster.api(max_heavy_requests=1)
    caller = asked(server, "/models/default/export", {"format": format})
    eventually(lambda: httpx.get(f"{server.url}/models/default/diff?k=1").status_code == 429)
    caller.close()

    eventually(lambda: httpx.get(f"{server.url}/models/default/diff?k=1").status_code == 200, 20)
    eventually(lambda: is_idle(server), 20)


def test_each_limit_holds_under_a_memory_cap(cluster, wide):
    cluster.publish(wide.folder)
    server = cluster.api()
    server.client.batch("vectors", [{"word": "w1"}] * 100)
    cap = psutil.Process(server.process.pid).memory_info().data + 900 * 2**20
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))

    with httpx.Client(base_url=server.url, timeout=120) as http:
        for path, field, item, options, most, setting in [
            ("/vectors", "items", {"word": "w1"}, {}, 8_000_000 // 4096, "MAX_BATCH_NUMBERS"),
            ("/v1/embeddings", "input", "w1", {}, 8_000_000 // 4096, "MAX_BATCH_NUMBERS"),
            ("/neighbors", "items", {"word": "w1"}, {"k": 1000}, 200, "MAX_BATCH_RESULTS"),
            ("/similarity", "items", {"a": "w1", "b": "w2"}, {}, 10_000, "MAX_BATCH."),
        ]:
            assert http.post(path, json={field: [item] * most} | options).status_code == 200
            assert_problem(http.post(path, json={field: [item] * (most + 1)} | options), 422, setting)


def test_a_batch_of_too_many_items_is_refused_before_it_is_parsed(http):
    broken_at_its_end = b'{"items": [' + b'{"word": "a"},' * 1_000_000

    assert_problem(http.post("/neighbors", content=broken_at_its_end), 422, "TAXOFIT_MAX_BATCH")


def test_one_long_word_does_not_blow_up_an_npz(tmp_path):
    model = unfitted(["x" * 50_000, *(f"w{row}" for row in range(2000))], 8)

    with pytest.raises(TaxofitError, match="50,000 characters"):
        model.export(tmp_path / "all.npz")
    model.export(tmp_path / "all.txt", "glove")


def test_a_large_group_of_synonyms_is_exported_as_one_rule(write, tmp_path):
    words = [f"term{row}" for row in range(800)]
    table = Embeddings(words, np.random.default_rng(0).normal(size=(800, 8)))
    model = taxofit.fit(table, write("synonyms.txt", ", ".join(words)), method="none", benchmarks=[])

    model.export(tmp_path / "rules.txt", "solr")

    (rule,) = (tmp_path / "rules.txt").read_text().splitlines()
    assert [set(side.split(", ")) for side in rule.split(" => ")] == [set(words)] * 2
