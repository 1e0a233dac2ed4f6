import shutil

import httpx2 as httpx
import pytest

from benchmarks.cluster import Cluster, postgres_program


def require(program):
    if not (shutil.which(program) or postgres_program(program)):
        pytest.skip(f"needs {program}")


@pytest.fixture
def cluster():
    with Cluster() as running:
        yield running


@pytest.fixture(scope="module")
def served(toy_model, toy_files):
    """A server whose default is the toy model, and which may import the toy files."""
    with Cluster(import_dir=toy_files.vectors.parent, hf_models="none") as running:
        running.model = running.publish(toy_model.folder)
        running.server = running.api()
        yield running


@pytest.fixture
def http(served):
    with httpx.Client(base_url=served.server.url, timeout=60) as client:
        yield client


@pytest.fixture
def client(served):
    return served.server.client


@pytest.fixture
def toy_job(toy_files):
    """Submit a small job through a client. A slow one runs until it is stopped."""

    def submit(client, slow=False, **spec):
        vectors, lexicon = (client.upload(path)["source"] for path in (toy_files.vectors, toy_files.lexicon))
        dawdling = {"method": "lexsub", "params": {"epochs": 1000, "subspace_dimensions": 1024}} if slow else {}
        return client.submit(vectors, **{"lexicons": [lexicon], "benchmarks": []} | dawdling | spec)["id"]

    return submit


def assert_problem(response, status, text):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert text in response.json()["detail"]
