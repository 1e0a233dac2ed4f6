"""The service on a small file system of its own, filled to the last byte."""

import shutil
import signal
from contextlib import suppress

import pytest

from benchmarks.cluster import eventually
from taxofit_app.client import ApiError
from tests.service.conftest import require


@pytest.fixture
def disk(cluster):
    reason = "needs the right to mount a tmpfs: run as root, or under `unshare --map-root-user --mount`"
    return cluster.small_disk(12) or pytest.skip(reason)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as stream:
        while True:
            stream.write(bytes(4096))
    assert shutil.disk_usage(disk).free == 0


def ids(client, route):
    return [item["id"] for item in client.items(route)]


def test_a_full_disk_is_reported_and_can_be_freed(cluster, disk, toy_model, write):
    kept, spare = cluster.publish(toy_model.folder), cluster.publish(toy_model.folder, "--alias", "spare")
    client = cluster.api().client
    small, large = (client.upload(write("file", bytes(size)))["id"] for size in (10, 3 * 2**20))
    client.call("GET", "/models/spare/report")
    fill(disk)

    with pytest.raises(ApiError, match="disk is full"):
        client.upload(write("more", "text"))
    assert client.similarity("hot", "cold")["model"] == kept
    for path in "/aliases/spare", f"/models/{spare}", f"/files/{small}":
        fill(disk)  # whatever filled the disk goes on
        client.call("DELETE", path)
    fill(disk)
    assert client.call("GET", "/readyz") == {"status": "degraded", "broker": "none", "disk": "full"}
    client.call("DELETE", f"/files/{large}")
    assert client.call("GET", "/readyz") == {"status": "ready", "broker": "none", "disk": "ok"}
    again = client.upload(write("more", bytes(2**20)))["id"]
    assert (ids(client, "models"), ids(client, "files"), client.verify()["model"]) == ([kept], [again], kept)


def test_a_refused_delete_on_a_full_disk_loses_nothing(cluster, disk, toy_model, toy_job):
    model = cluster.publish(toy_model.folder)
    require("redis-server")
    cluster.redis()  # with no worker, so that the job waits
    client = cluster.api().client
    job, files = toy_job(client), ids(client, "files")
    fill(disk)

    for path in f"/models/{model}", f"/files/{files[0]}":
        with pytest.raises(ApiError) as refused:
            client.call("DELETE", path)
        assert refused.value.status == 409
    assert client.cancel(job)["state"] == "cancelled"
    assert client.verify()["model"] == model
    assert sorted(path.name for path in (disk / "files").iterdir()) == sorted(files)


def test_a_server_starts_on_a_full_disk(cluster, disk, write):
    server = cluster.api()
    id = server.client.upload(write("file", bytes(2**20)))["id"]
    server.stop(signal.SIGTERM)
    fill(disk)
    client = cluster.api().client
    client.call("DELETE", f"/files/{id}")

    assert ids(client, "files") == []


def test_with_no_reserve_the_deleted_file_itself_makes_room(cluster, disk, write):
    server = cluster.api()
    kept, id = (server.client.upload(write("file", bytes(2**20)))["id"] for _ in range(2))
    server.stop()
    (disk / "reserve").unlink(missing_ok=True)
    fill(disk)
    client = cluster.api().client
    client.call("DELETE", f"/files/{id}")

    assert ids(client, "files") == [path.name for path in (disk / "files").iterdir()] == [kept]
    eventually(lambda: (disk / "reserve").stat().st_size)
