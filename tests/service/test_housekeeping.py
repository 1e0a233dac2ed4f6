import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from sqlalchemy import select

from benchmarks.cluster import TAXOFIT, eventually
from taxofit.pipeline.spec import JobSpec
from taxofit.resources.cache import COMPUTED, cached
from taxofit.support.atomic import write_file
from taxofit_app.client import ApiError
from taxofit_worker import tables
from taxofit_worker.database import Database
from taxofit_worker.jobs import Attempt, cancel, submit
from taxofit_worker.settings import ServiceSettings
from taxofit_worker.sweeper import Sweeper
from tests.service.conftest import require

WRITER = """import sys, time
from taxofit.support.atomic import new_folder
with new_folder(sys.argv[1]) as draft:
    (draft / "half").write_text("x")
    print(flush=True)
    time.sleep(600)"""


def test_jobs_go_on_while_the_server_that_runs_one_is_frozen(cluster, toy_job):
    require("postgres")  # frozen within a write, a process would keep SQLite's lock
    cluster.postgres()
    first = cluster.api(lease_seconds=2, max_attempts=1)
    toy_job(first.client, slow=True)
    eventually(first.job_processes)
    second = cluster.api(lease_seconds=2, max_attempts=1)
    id = toy_job(second.client, dry_run=True)
    first.send(signal.SIGSTOP)

    eventually(lambda: second.client.job(id)["state"] == "succeeded")


def test_api_workers_end_with_a_killed_parent(cluster):
    server = cluster.api("--workers", "2")
    children = psutil.Process(server.process.pid).children()
    server.stop(signal.SIGKILL)

    assert len(children) >= 2
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), 30)


def test_a_killed_writers_draft_is_cleared_and_a_live_ones_is_not(tmp_path):
    def writing(name):
        process = subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / name], stdout=subprocess.PIPE)
        process.stdout.readline()
        return process

    with writing("dead") as dead, writing("live") as live:
        dead.kill()
        dead.wait()
        write_file(tmp_path / "next", [b"x"])
        live.kill()

    assert sorted(re.sub(r"\.\w{8}\.", ".", path.name) for path in tmp_path.iterdir()) == [
        ".live.part",
        ".live.part.lock",
        "next",
    ]


def test_a_finished_job_can_be_deleted_and_its_model_stays(cluster, toy_job):
    client = cluster.api().client
    id = toy_job(client)
    with pytest.raises(ApiError, match="Cancel it first"):
        client.delete("jobs", id)
    model = client.wait(id)["model"]

    client.delete("jobs", id)

    assert (list(client.items("jobs")), client.verify()["model"]) == ([], model)


def test_only_the_newest_jobs_without_a_model_are_kept(cluster):
    database = Database(ServiceSettings(**cluster.settings, max_kept_jobs=2)).migrate()
    fitted, *cancelled, queued = (
        submit(database, JobSpec(embeddings="glove-wiki-gigaword-50"))["id"] for _ in range(6)
    )
    Attempt.claim(database, fitted).publish({}, {"fitting": 1.0}, [])
    for id in cancelled:
        cancel(database, id)

    Sweeper(database, None).sweep()

    assert {row["id"] for row in database.rows(select(tables.jobs))} == {fitted, *cancelled[-2:], queued}


def test_the_cache_drops_what_was_used_least_recently(tmp_path, monkeypatch):
    monkeypatch.setenv("TAXOFIT_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("TAXOFIT_MAX_CACHE_BYTES", "250")

    def use(name):
        return cached(f"{COMPUTED}/{name}.npy", lambda draft: draft.write_bytes(bytes(100)))

    for name in "ab":
        os.utime(use(name), (0, 0))
    use("a"), use("c")

    assert sorted(path.stem for path in (tmp_path / COMPUTED).glob("*.npy")) == ["a", "c"]


def test_the_command_line_lists_points_rolls_back_and_deletes(cluster, toy_model):
    old, new = (cluster.publish(toy_model.folder) for _ in range(2))
    url = cluster.api().url

    def run(*words):
        return subprocess.check_output([*TAXOFIT, *words, "--server", url], text=True)

    assert new in run("alias", "default", new)
    assert old in run("rollback", "default")
    run("delete", "model", new)
    assert re.findall(r"\w{21}-0 +default|" + new, run("list")) == re.findall(rf"{old} +default", run("list")) != []


def test_the_documented_backup_and_restore_bring_everything_back(cluster, toy_model, toy_files, tmp_path):
    require("sqlite3")
    manual = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    back_up, restore = re.findall(r"(?s)```console\n(.*?)```", manual.partition("## Backup")[2])[:2]
    model, server = cluster.publish(toy_model.folder), cluster.api()
    file = server.client.upload(toy_files.lexicon)

    subprocess.run(["sh", "-ec", back_up], cwd=tmp_path, env=cluster.environment(), check=True)
    for route, id in ("aliases", "default"), ("models", model), ("files", file["id"]):
        server.client.delete(route, id)
    server.stop()
    subprocess.run(["sh", "-ec", restore], cwd=tmp_path, env=cluster.environment(), check=True)

    client = cluster.api().client
    assert (client.verify()["model"], list(client.items("files"))) == (model, [file])
    assert (cluster.settings["data_dir"] / "files" / file["id"]).read_bytes() == toy_files.lexicon.read_bytes()
