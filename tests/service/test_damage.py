"""A model with one bit changed must not be published, or be given an alias."""

import json
import os
import shutil
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from sqlalchemy import select

import taxofit
from benchmarks.cluster import TAXOFIT, eventually
from taxofit.errors import DamagedModelError, InputError
from taxofit.model import data_of
from taxofit.pipeline.spec import JobSpec
from taxofit.store.folder import seal
from taxofit.support.array_files import save_matrix
from taxofit_app.client import ApiError
from taxofit_worker import tables
from taxofit_worker.database import Database
from taxofit_worker.jobs import submit
from taxofit_worker.models import adopt
from taxofit_worker.runner import Runner
from taxofit_worker.settings import ServiceSettings
from tests.service.test_stored_formats import FIXTURES

WORDS = np.array([f"w{row}" for row in range(2000)])
VECTORS = np.random.default_rng(0).standard_normal((2000, 300), np.float32)  # too large for opening to read it all


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def command(cluster, *arguments):
    return subprocess.run([*TAXOFIT, *arguments], env=cluster.environment(), capture_output=True, text=True)


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    np.savez(path := tmp_path_factory.mktemp("vectors") / "large.npz", words=WORDS, vectors=VECTORS)
    return path


@pytest.fixture(scope="module")
def large_model(vectors):
    return taxofit.fit(vectors, [], method="none", benchmarks=[])


@pytest.fixture
def folder(large_model, tmp_path):
    return shutil.copytree(large_model.folder, tmp_path / "large")


@pytest.fixture
def format_1(tmp_path):
    """The folders of the release's models, by alias."""
    with tarfile.open(FIXTURES / "models-format-1.tar.xz") as stored:
        stored.extractall(tmp_path, filter="data")
    recorded = json.loads((tmp_path / "answers.json").read_text())
    return {alias: tmp_path / "models" / each["report"]["model"] for alias, each in recorded.items()}


def test_verify_finds_one_bit_in_any_file(folder):
    paths = list(folder.iterdir())
    found = taxofit.verify(folder)

    assert (found.format_version, found.unchecked) == (2, None)
    assert (found.files, found.bytes) == (len(paths), sum(path.stat().st_size for path in paths))
    for path in paths:
        if path.name != "manifest.json":
            flip_a_bit(path)
            with pytest.raises(DamagedModelError, match=f"large is damaged: {path.name}"):
                taxofit.verify(folder)
            flip_a_bit(path)


@pytest.mark.parametrize("change", [{"prefix": "en_"}, {"words": 2001}, {"files": {}}, {"format_version": 1}])
def test_opening_refuses_a_changed_manifest(folder, change):
    (folder / "manifest.json").write_text(json.dumps(data_of(taxofit.load(folder)).manifest | change))

    with pytest.raises(DamagedModelError, match=r"damaged: manifest\.json"):
        taxofit.load(folder)


def test_opening_does_not_read_a_large_array_but_checks_its_end(folder):
    manifest = {key: value for key, value in data_of(taxofit.load(folder)).manifest.items() if key != "checksum"}
    np.save(folder / "extra.npy", np.zeros(30 * 2**20, np.uint8))
    seal(folder, manifest)
    flip_a_bit(folder / "extra.npy")
    taxofit.load(folder)
    with (folder / "extra.npy").open("r+b") as stream:
        stream.seek(-1, os.SEEK_END)
        stream.write(b"\1")

    with pytest.raises(DamagedModelError, match=r"damaged: extra\.npy"):
        taxofit.load(folder)


def test_a_nan_is_never_stored(tmp_path):
    with pytest.raises(InputError, match="fitted vectors have no finite length"):
        save_matrix(tmp_path, "fitted", (2, 2), [np.array([[1, 2], [3, np.nan]])])


def test_format_1_says_what_cannot_be_verified(format_1):
    for released in format_1.values():
        assert "flipped sign" in taxofit.verify(released).unchecked


@pytest.mark.parametrize("space", ["fitted", "original"])
@pytest.mark.parametrize("factor", [np.nan, np.inf, 2, 2.0**64])
def test_format_1_rows_are_checked_against_their_lengths(format_1, space, factor):
    matrix = np.load(format_1["indexed"] / f"{space}.npy", mmap_mode="r+")
    matrix[15_000, np.abs(matrix[15_000]).argmax()] *= factor
    matrix.flush()

    with pytest.raises(DamagedModelError, match=f"damaged: {space}.npy"):
        taxofit.verify(format_1["indexed"])


@pytest.mark.parametrize("change", [{"entailment_thresholds": {"fitted": 9.0}}, {"words": 7}])
def test_a_format_1_manifest_is_checked_against_the_report(format_1, change):
    path = format_1["wordnet"] / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))

    with pytest.raises(DamagedModelError, match=r"damaged: manifest\.json"):
        taxofit.verify(path.parent)


def test_the_commands_refuse_a_damaged_folder(cluster, folder):
    assert "No damage found" in command(cluster, "verify", folder).stdout
    flip_a_bit(folder / "fitted.npy")

    for name in "publish", "verify":
        result = command(cluster, name, folder)
        assert (result.returncode, "large is damaged: fitted.npy" in result.stderr) == (1, True)
    assert not list((cluster.settings["data_dir"] / "models").iterdir())


def test_a_copy_that_goes_wrong_is_not_published(cluster, folder, monkeypatch):
    def copy_badly(source, target, copy=shutil.copyfile):
        copy(source, target)
        if target.name == "fitted.npy":
            flip_a_bit(target)

    database = Database(ServiceSettings(**cluster.settings)).migrate()
    monkeypatch.setattr(shutil, "copyfile", copy_badly)

    with pytest.raises(DamagedModelError, match=r"fitted\.npy"):
        adopt(database, folder, None)
    assert (database.rows(select(tables.models)), list(database.settings.models_dir.iterdir())) == ([], [])


def test_an_alias_neither_moves_nor_rolls_back_to_a_damaged_model(cluster, folder):
    earlier, present = cluster.publish(folder), cluster.publish(folder, "--alias", "default")
    server = cluster.api()
    server.client.call("GET", f"/models/{earlier}/report")  # it is open before the damage
    flip_a_bit(cluster.settings["data_dir"] / "models" / earlier / "fitted.npy")

    for method, path, body in [
        ("PUT", "/aliases/default", {"model": earlier}),
        ("POST", "/aliases/default/rollback", None),
        ("POST", f"/models/{earlier}/verify", None),
    ]:
        with pytest.raises(ApiError, match=f"{earlier} is damaged: fitted.npy") as refused:
            server.client.call(method, path, json=body)
        assert refused.value.status == 409
    verified = json.loads(command(cluster, "verify", "default", "--server", server.url, "--json").stdout)
    assert (verified["model"], verified["unchecked"]) == (present, None)


def test_a_job_whose_folder_is_damaged_publishes_nothing(cluster, vectors):
    database = Database(ServiceSettings(**cluster.settings, import_dir=vectors.parent, max_attempts=1)).migrate()
    id = submit(database, JobSpec(embeddings="import:large.npz", lexicons=[], method="none", benchmarks=[]))["id"]
    matrix = database.settings.models_dir / f"{id}-1" / "fitted.npy"
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(Runner(database).run, id)
        eventually(lambda: any("taxofit_worker.child" in child.cmdline() for child in psutil.Process().children()))
        with database.write():  # holds the runner at its next heartbeat, while its child finishes
            eventually(matrix.exists)
            flip_a_bit(matrix)
        running.result()

    assert "damaged: fitted.npy" in (database.get(tables.jobs, id)["error"] or "")
    assert database.rows(select(tables.models)) == []


@pytest.fixture(scope="module")
def indexed():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(40_000, 6)) @ random.normal(size=(6, 32))
    table = taxofit.Embeddings([f"w{row}" for row in range(len(vectors))], vectors)
    return taxofit.fit(table, [], method="none", benchmarks=[])


@pytest.mark.parametrize("fault", ["missing", "truncated", "another layout"])
def test_an_index_that_cannot_be_read_is_scanned(indexed, tmp_path, caplog, fault):
    indexed.save(folder := tmp_path / "model")
    content = (lists := folder / "fitted.lists").read_bytes()
    lists.write_bytes(content[::-1] if fault == "another layout" else content[:1000])
    if fault == "missing":
        lists.unlink()
    elif fault == "another layout":  # its checksums hold, as they would under a FAISS that reads it otherwise
        manifest = json.loads((folder / "manifest.json").read_text())
        seal(folder, {key: value for key, value in manifest.items() if key not in ("files", "checksum")})

    assert taxofit.load(folder).neighbors("w7") == indexed.neighbors("w7", exact=True)
    assert "searches scan" in caplog.text
