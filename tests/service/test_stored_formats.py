"""What a release stored must open, whole, in every later one. Add an archive for each new format; never change one."""

import json
import tarfile
from pathlib import Path

import pytest

import taxofit
from taxofit.model.space import Space
from tests import toy

ARCHIVES = sorted((Path(__file__).parents[1] / "fixtures").glob("data-format-*.tar.xz"))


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
        shortlist, _ = space.index.shortlist(direction, space.index.route(direction), 1, 0.5)
        assert row in shortlist[: len(shortlist) // 10]
        assert space.nearest(direction, 1).rows.tolist() == [row]
