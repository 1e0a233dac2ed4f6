"""What the service assumes of brokers, databases, libraries and machines."""

import ast
import re
import subprocess
import sys
import tomllib
from contextlib import closing
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from redis import Redis
from sqlalchemy import event, text

from benchmarks.cluster import TAXOFIT, eventually, free_port
from taxofit.errors import InputError
from taxofit.pipeline.spec import JobSpec
from taxofit.support.cpus import usable_cpus
from taxofit_worker.broker import TASK, Broker
from taxofit_worker.database import Database
from taxofit_worker.jobs import Attempt, submit
from taxofit_worker.settings import ServiceSettings
from taxofit_worker.uploads import Upload
from tests.service.conftest import require

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "url",
    [
        "redis://:p%40ss@127.0.0.1:{port}/3",
        "redis://127.0.0.1:{port}?db=3&password=p%40ss&socket_timeout=5",
        "unix://:p%40ss@{path}?db=3",
        "redis+socket://:p%40ss@{path}?virtual_host=3",
    ],
)
def test_messages_go_where_the_address_says_whatever_celerys_own_settings_are(cluster, monkeypatch, url):
    require("redis-server")
    port, path = free_port(), cluster.folder / "redis.sock"
    options = ["--bind", "127.0.0.1", "--port", port, "--unixsocket", path, "--requirepass", "p@ss", "--save", ""]
    cluster.start(["redis-server", *options], port)
    eventually(path.exists)
    monkeypatch.setenv("CELERY_BROKER_URL", f"redis://:p%40ss@127.0.0.1:{port}/7")

    with closing(Broker(url.format(port=port, path=path))) as broker:
        broker.celery.send_task(TASK, ["id"], queue="cpu")
        assert not broker.is_empty("cpu")
    assert Redis("127.0.0.1", port, 3, password="p@ss").llen("cpu") == 1


def test_tls_options_on_a_plain_address_are_refused():
    with pytest.raises(InputError, match="no option 'ssl_cert_reqs'"):
        Broker("redis://127.0.0.1:1/0?ssl_cert_reqs=required")


def test_the_addresss_own_postgres_options_stand(cluster):
    require("postgres")
    cluster.postgres()
    with (plain := Database(ServiceSettings(**cluster.settings))).write() as connection:
        connection.execute(text("CREATE SCHEMA mine"))
    cluster.settings["database_url"] += "?options=-csearch_path%3Dmine"

    Database(ServiceSettings(**cluster.settings)).migrate().engine.dispose()

    assert plain.rows(text("SELECT schemaname FROM pg_tables WHERE tablename = 'jobs'")) == [{"schemaname": "mine"}]
    plain.engine.dispose()


def test_a_job_runs_through_pgbouncer(cluster, toy_job):
    require("postgres")
    require("pgbouncer")
    cluster.pgbouncer(cluster.postgres())
    client = cluster.api().client

    assert client.wait(toy_job(client))["state"] == "succeeded"
    assert client.neighbors("hot")["results"]


def test_no_statement_needs_sqlite_3_35(cluster):
    database, statements = Database(ServiceSettings(**cluster.settings)).migrate(), []
    event.listen(database.engine, "before_cursor_execute", lambda _, __, statement, *___: statements.append(statement))
    (upload := Upload(database, "a")).write(b"x")
    upload.keep()
    Attempt.claim(database, submit(database, JobSpec(embeddings="glove-wiki-gigaword-50"))["id"])

    assert {"INSERT", "UPDATE"} <= (words := set(" ".join(statements).split()))
    assert "RETURNING" not in words


def test_every_imported_package_is_declared():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    declared = set(map(plain, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    files = [path for folder in ("core", "worker", "app") for path in (ROOT / folder).rglob("*.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    imported = {name.split(".")[0] for name in modules if not name.startswith("taxofit")} - sys.stdlib_module_names
    providers = packages_distributions()

    assert [name for name in imported if declared.isdisjoint(map(plain, providers[name]))] == []


@pytest.mark.parametrize(
    ("files", "is_limited"),
    [
        ({"cpu.max": "50000 100000"}, True),
        ({"cpu.max": "max 100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_a_containers_cpu_quota_is_respected(tmp_path, files, is_limited):
    unlimited = usable_cpus(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(f"{content}\n")

    assert usable_cpus(tmp_path) == (1 if is_limited else unlimited)


def test_a_worker_says_why_it_found_no_gpu(cluster):
    environment = cluster.environment(broker_url="redis://127.0.0.1:1") | {"CUDA_VISIBLE_DEVICES": ""}

    ended = subprocess.run([*TAXOFIT, "worker", "--queue", "gpu"], env=environment, capture_output=True, text=True)

    assert re.search(r"no CUDA device here \(torch \d.*: .*(CUDA|NVIDIA driver)", ended.stderr)
