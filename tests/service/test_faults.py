import gzip
import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2 as httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, update

from benchmarks.cluster import TAXOFIT, eventually
from benchmarks.drill import drill
from taxofit import TaxofitError
from taxofit.pipeline.spec import JobSpec
from taxofit_app.client import ApiError
from taxofit_worker import tables
from taxofit_worker.database import Database
from taxofit_worker.hardware import assign_hardware, visible_gpus
from taxofit_worker.jobs import Attempt, submit
from taxofit_worker.settings import ServiceSettings
from taxofit_worker.sweeper import Sweeper
from tests.service.conftest import assert_problem, require


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, cluster):
    if request.param == "postgres":
        require("postgres")
        cluster.postgres()
    with ThreadPoolExecutor(1) as pool:
        # Several processes start at once on an empty database.
        code = "from taxofit_worker.database import *; Database(ServiceSettings.read()).migrate()"
        starters = [subprocess.Popen([TAXOFIT[0], "-c", code], env=cluster.environment()) for _ in range(3)]
        assert list(pool.map(subprocess.Popen.wait, starters)) == [0, 0, 0]
    yield (opened := Database(ServiceSettings(**cluster.settings)))
    opened.engine.dispose()


def test_migrations_give_the_tables_that_the_code_expects(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_one_claim_wins_and_a_stale_attempt_can_do_nothing(database):
    id = submit(database, JobSpec(embeddings="glove-wiki-gigaword-50"))["id"]
    with ThreadPoolExecutor(6) as pool:
        (stale,) = filter(None, pool.map(lambda _: Attempt.claim(database, id), range(6)))
    with database.write() as connection:
        connection.execute(update(tables.jobs).values(due_at=0))
    Sweeper(database, None).sweep()
    fresh = Attempt.claim(database, id)

    assert not stale.renew({})
    for attempt in stale, fresh, fresh:
        attempt.publish({}, {"fitting": 1.0}, [])
    stale.fail("too late")
    assert [row["id"] for row in database.rows(select(tables.models))] == [fresh.model]
    assert database.get(tables.jobs, id)["state"] == "succeeded"


def test_the_sweeper_clears_what_was_abandoned_and_nothing_else(cluster):
    database = Database(ServiceSettings(**cluster.settings)).migrate()
    id = submit(database, JobSpec(embeddings="glove-wiki-gigaword-50"))["id"]
    Attempt.claim(database, id).hand_back()
    Attempt.claim(database, id)
    of_another_database = "0" * 21 + "-1"
    for name in f"{id}-1", f".{id}-1.ab.part", f".{id}-2.cd.part", of_another_database:
        (database.settings.models_dir / name).mkdir()
    for name in "old.part", "new.part":
        (database.settings.files_dir / name).touch()
    os.utime(database.settings.files_dir / "old.part", (0, 0))

    Sweeper(database, None).sweep()

    assert {path.name for path in database.settings.models_dir.iterdir()} == {f".{id}-2.cd.part", of_another_database}
    assert [path.name for path in database.settings.files_dir.iterdir()] == ["new.part"]


@pytest.mark.parametrize("tail", [b"", b"tail", bytes(2**21)], ids=len)
def test_an_upload_that_stalls_until_it_is_swept_fails_and_stores_nothing(cluster, tail):
    server, folder = cluster.api(lease_seconds=1), cluster.settings["data_dir"] / "files"

    def stalling():
        yield bytes(2**20)
        (part,) = eventually(lambda: [path for path in folder.iterdir() if path.stat().st_size == 2**20])
        os.utime(part, (0, 0))
        eventually(lambda: not part.exists())
        yield tail

    assert_problem(httpx.post(f"{server.url}/files", content=stalling()), 409, "Send it again")
    assert (list(server.client.items("files")), list(folder.iterdir())) == ([], [])


@pytest.mark.parametrize("embedded", [True, False])
def test_the_drill_loses_nothing_and_publishes_nothing_twice(embedded):
    if not embedded:
        require("redis-server")
        require("postgres")
    tally, _ = drill(6, embedded, pause=0.5)

    assert tally.pop("attempts") > 6
    assert tally.pop("failed for a full disk") + tally.pop("models that answer") == 6
    assert tally == {"accepted": 6, "lost": 0, "published twice": 0, "stray folders": 0}


def test_a_job_dies_with_its_server_and_starts_again_with_the_next(cluster, toy_job):
    server = cluster.api(lease_seconds=2)
    id = toy_job(server.client, slow=True)
    (child,) = eventually(server.job_processes)
    server.restart()

    eventually(lambda: not child.is_running() or child.status() == "zombie", 10)
    eventually(lambda: server.client.job(id)["attempts"] == 2)


@pytest.mark.parametrize(("seconds", "state"), [(60, "succeeded"), (0, "queued")])
def test_sigterm_lets_a_job_finish_or_hands_it_back(cluster, toy_job, seconds, state):
    server = cluster.api(drain_seconds=seconds)
    id = toy_job(server.client, slow=not seconds)
    eventually(server.job_processes)
    server.stop(signal.SIGTERM)
    job = Database(ServiceSettings(**cluster.settings)).get(tables.jobs, id)

    assert (job["state"], job["failures"]) == (state, 0)


def test_a_job_that_runs_out_of_memory_fails_at_once_and_names_the_setting(cluster, write):
    client = cluster.api(max_job_memory_bytes=500 * 2**20).client
    row = b"w " + b"\0\0\x80\x3f" * 4096
    with (path := write("large.bin", b"40000 4096\n")).open("ab") as stream:
        stream.writelines([row] * 40_000)
    job = client.wait(client.submit(client.upload(path)["source"], dry_run=True)["id"])
    path.unlink()

    assert (job["state"], job["attempts"]) == ("failed", 1)
    assert "TAXOFIT_MAX_JOB_MEMORY_BYTES" in job["error"]


@pytest.mark.parametrize(
    ("start", "filler", "setting"),
    [
        (b"a 1.0 2.0\nb 1.0 2.0\n", b"x", "LINE_BYTES"),
        (b"99999999999 300\n", b"\0", "WORDS"),
        (b"2 99999999\n", b"\0", "DIMENSIONS"),
    ],
)
def test_a_file_past_a_limit_is_refused_within_a_memory_cap(cluster, write, start, filler, setting):
    gigabyte = gzip.compress(start) + gzip.compress(filler * 2**24) * 64
    client = cluster.api(max_job_memory_bytes=800 * 2**20).client
    job = client.wait(client.submit(client.upload(write("bomb.gz", gigabyte))["source"], dry_run=True)["id"])

    assert f"TAXOFIT_MAX_{setting}" in job["error"]


def test_a_job_that_takes_too_long_is_stopped(cluster, toy_job):
    client = cluster.api(max_job_seconds=1).client

    assert "TAXOFIT_MAX_JOB_SECONDS" in client.wait(toy_job(client, slow=True))["error"]


def test_a_disk_that_takes_no_more_fails_the_write_and_leaves_nothing(cluster, write, toy_files):
    rows = "".join(f"w{row}" + " 1" * 300 + "\n" for row in range(2000))  # 1.2 MB of text, 2.4 MB as floats
    server = cluster.api()
    source = server.client.upload(write("v.txt", rows))["source"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))
    job = server.client.wait(server.client.submit(source, lexicons=[], method="none")["id"])

    assert "Cannot write" in job["error"]
    assert not list((cluster.settings["data_dir"] / "models").iterdir())
    with pytest.raises(ApiError, match="disk is full"):
        server.client.upload(write("large.txt", rows * 2))


def test_queries_and_submissions_go_on_without_redis_and_queries_without_the_database(cluster, toy_model, toy_job):
    require("redis-server")
    require("postgres")
    redis, postgres = cluster.redis(), cluster.postgres()
    cluster.publish(toy_model.folder)
    client = cluster.api().client
    redis.send(signal.SIGSTOP)

    assert client.job(toy_job(client))["state"] == "queued"
    assert client.call("GET", "/readyz")["broker"] == "down"
    postgres.stop(signal.SIGQUIT)
    assert client.neighbors("hot")["results"]
    with pytest.raises(ApiError, match="database is not answering"):
        client.call("GET", "/readyz")


def test_a_cuda_job_with_no_gpu_worker_says_so_and_then_fails(cluster, toy_job):
    require("redis-server")
    cluster.redis()
    client = cluster.api(lease_seconds=2, gpu_wait_seconds=2).client
    states = list(client.watch(toy_job(client, device="cuda")))

    assert any("waiting for a GPU worker" in (job["stage"] or "") for job in states)
    assert (states[-1]["attempts"], "asks for CUDA" in states[-1]["error"]) == (0, True)


@pytest.mark.gpu
def test_a_job_runs_on_the_gpu_that_its_worker_finds(cluster, toy_job):
    if not visible_gpus()[0]:
        pytest.skip("needs a CUDA device")
    client = cluster.api().client
    job = client.wait(toy_job(client))

    assert client.call("GET", f"/models/{job['model']}/report")["device"].startswith("cuda")


def test_each_gpu_gets_one_worker(tmp_path):
    first, second, third = (assign_hardware(None, ["aa", "bb"], tmp_path) for _ in range(3))

    assert [assignment.environment.get("CUDA_VISIBLE_DEVICES") for assignment in (first, second, third)] == [
        "GPU-aa",
        "GPU-bb",
        None,
    ]
    assert (first.queues, third.queues) == (["gpu", "auto", "cpu"], ["cpu", "auto"])
    with pytest.raises(TaxofitError, match="already has a worker"):
        assign_hardware("gpu", ["aa", "bb"], tmp_path)
