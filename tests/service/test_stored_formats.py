"""What a release stored must open, whole, in every later one. Add an archive for each new format; never change one."""

import json
import tarfile
from pathlib import Path
from types import SimpleNamespace

import httpx2 as httpx
import numpy as np
import pytest

import taxofit
from benchmarks.cluster import Cluster
from taxofit.search.space import Space
from taxofit_app.client import Client
from tests import toy

FIXTURES = Path(__file__).parents[1] / "fixtures"
ARCHIVES = sorted(FIXTURES.glob("data-format-*.tar.xz"))
MODEL_ARCHIVES = sorted(FIXTURES.glob("models-format-*.tar.xz"))  # written by record_models.py
each_model = pytest.mark.parametrize("alias", ["wordnet", "indexed", "lexsub"])


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_a_stored_data_folder_opens_whole(cluster, archive):
    with tarfile.open(archive) as stored:
        stored.extractall(data := cluster.settings["data_dir"], filter="data")
    client = cluster.api().client
    (job,), (model,), files = (list(client.items(kind)) for kind in ("jobs", "models", "files"))
    opened = taxofit.load(data / "models" / model["id"])

    assert (job["state"], job["model"], model["aliases"]) == ("succeeded", model["id"], ["default", "kept"])
    assert [file["name"] for file in files] == ["terms.csv", "toy.vec"]
    assert client.vectors("cheap", space="original")["vector"] == toy.vectors()[0].tolist()
    for route, answer in json.loads((data / "answers.json").read_text()).items():
        path, _, query = route.partition("?")
        found = client.call("GET", path, params=dict(part.split("=") for part in query.split("&")))
        assert {key: found[key] for key in answer} == pytest.approx(answer, abs=1e-5)
    assert client.entailment("tiger", "animal")["chain"] == ["tiger", "feline", "animal"]
    assert client.report()["lexicons"][0]["name"] == "terms.csv"
    assert len(opened.diff(k=100)) == len(toy.WORDS) + 2
    assert client.wait(client.submit(**job["spec"])["id"])["state"] == "succeeded"


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_a_stored_index_still_finds_each_word(tmp_path, archive):
    with tarfile.open(archive) as stored:
        stored.extractall(tmp_path, filter="data")
    space = Space(tmp_path / "index", "fitted", json.loads((tmp_path / "index" / "tuning.json").read_text()))

    for row in range(0, len(space.vectors), 50):
        direction = space.directions(row)
        shortlist, _ = space.index.shortlist(direction, space.index.probe(direction), 1, 0.5)
        assert row in shortlist[: len(shortlist) // 10]
        assert space.nearest(direction, 1).rows.tolist() == [row]


@pytest.fixture(scope="module", params=MODEL_ARCHIVES, ids=lambda path: path.name)
def release(request):
    """A server on a release's data folder, and the answers that the release gave."""
    with Cluster() as cluster:
        with tarfile.open(request.param) as stored:
            stored.extractall(data := cluster.settings["data_dir"], filter="data")
        recorded = json.loads((data / "answers.json").read_text())
        yield SimpleNamespace(archive=request.param, data=data, url=cluster.api().url, recorded=recorded)


def folder_of(release, alias):
    return release.data / "models" / release.recorded[alias]["report"]["model"]


def assert_holds(found, recorded, where):
    """A later release may add fields to an answer, but change none."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert_holds(found[key], value, f"{where} {key}")
    elif isinstance(recorded, list):
        assert len(found) == len(recorded), where
        for found_item, recorded_item in zip(found, recorded, strict=True):
            assert_holds(found_item, recorded_item, where)
    elif isinstance(recorded, float):
        assert found == pytest.approx(recorded, rel=1e-5, abs=1e-5), where
    else:
        assert found == recorded, where


@each_model
def test_a_released_model_gives_its_recorded_answers(release, alias):
    with Client(release.url, model=alias) as client:
        for asked in release.recorded[alias]["queries"]:
            found = getattr(client, asked["route"])(**asked["query"])
            assert_holds(found, asked["answer"], f"{asked['route']} {asked['query']}")


@each_model
def test_a_released_model_keeps_its_report(release, alias):
    recorded = release.recorded[alias]["report"]
    page = httpx.get(f"{release.url}/models/{alias}/report.html").raise_for_status().text
    with Client(release.url, model=alias) as client:
        assert_holds(client.report(), recorded, "report")
        (compared,) = client.call("GET", "/compare", params={"models": alias})["models"]

    assert_holds(compared["scores"], recorded["scores"], "comparison")
    assert f"{recorded['embeddings']['name']} fitted with {recorded['method']}" in page
    for name, score in recorded["scores"].items():
        assert name in page
        assert f"{score['after']:.3f}" in page


@each_model
def test_a_released_model_exports_the_same_vectors(release, alias, tmp_path):
    model = taxofit.load(folder_of(release, alias))
    for space in release.recorded[alias]["report"]["indexes"]:
        model.export(tmp_path / "now.npz", "npz", space=space)
        with np.load(tmp_path / "now.npz") as now, np.load(release.data / "exports" / f"{alias}.{space}.npz") as then:
            assert now["words"].tolist() == then["words"].tolist()
            assert np.array_equal(now["vectors"], then["vectors"])
            assert np.array_equal(model.vector("tiger", space=space), then["vectors"][model.words.index("tiger")])


@pytest.mark.parametrize("alias", ["indexed", "lexsub"])
def test_a_released_model_exports_the_rules_of_its_own_lexicon(release, alias, tmp_path):
    with Client(release.url, model=alias) as client:
        client.export(tmp_path / "rules.txt", "solr")

    assert {"sofa => sofa, couch", "hot => hot, warm"} <= set((tmp_path / "rules.txt").read_text().splitlines())


@each_model
def test_a_released_model_answers_the_other_queries(release, alias):
    with Client(release.url, model=alias) as client:
        assert client.analogy("hot", "cold", "cheap")["results"]
        assert "feline" in [each["word"] for each in client.hypernyms("tiger")["results"]]
        assert "tiger" in [each["word"] for each in client.hyponyms("feline")["results"]]
        assert client.call("GET", f"/models/{alias}/diff")["results"]


@each_model
def test_a_released_model_encodes_from_its_words(release, alias):
    model = taxofit.load(folder_of(release, alias))
    word = next(filter(str.isalpha, model.words[::-1]))
    vector = model.vector(word)

    assert model.encode(f"{word}, zzqxv.") == pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


def test_serving_released_models_leaves_their_files_as_they_were(release):
    for alias in release.recorded:
        with Client(release.url, model=alias) as client:
            client.neighbors("tiger")
            client.set_alias("latest", alias)
    with tarfile.open(release.archive) as stored:
        files = [entry for entry in stored if entry.isfile() and entry.name.startswith("models/")]
        then = {release.data / entry.name: stored.extractfile(entry).read() for entry in files}

    assert {path: path.read_bytes() for path in release.data.glob("models/*/*")} == then


@pytest.mark.parametrize("alias", ["indexed", "pieces", "tuned"])
@pytest.mark.parametrize("release", MODEL_ARCHIVES[1:], ids=lambda path: path.name, indirect=True)
def test_a_model_of_format_2_or_later_keeps_its_vectors_of_texts_and_its_concepts(release, alias):
    recorded = json.loads((release.data / "texts.json").read_text())[alias]
    with Client(release.url, model=alias) as client:
        assert_holds(client.encode(recorded["texts"]).tolist(), recorded["vectors"], "vectors")
        assert_holds([client.link(text, k=3)["results"] for text in recorded["texts"]], recorded["links"], "links")
        assert_holds([client.concept(each["id"]) for each in recorded["concepts"]], recorded["concepts"], "concepts")
