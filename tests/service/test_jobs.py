import hashlib
import json
import subprocess

import pytest

from benchmarks.cluster import TAXOFIT, eventually
from taxofit.methods import TABLE_METHODS
from taxofit_app.client import ApiError
from tests.service.conftest import assert_problem, require

TOY = {"embeddings": "import:toy.vec", "lexicons": ["import:terms.csv"], "benchmarks": []}


@pytest.mark.parametrize("mode", ["embedded", "celery"])
def test_the_main_job_on_real_vectors(cluster, glove, mode):
    if mode == "celery":
        require("redis-server")
        cluster.redis()
        cluster.worker()
    client = cluster.api().client
    job = client.wait(client.submit(client.upload(glove)["source"])["id"])
    report = client.report()

    assert (job["state"], job["is_default"]) == ("succeeded", True)
    assert client.analogy("dog", "canine", "cat")["results"][0]["word"] == "feline"
    assert report["scores"]["simlex999"]["after"] > report["scores"]["simlex999"]["before"] + 0.25
    assert report["constraints"]["hypernym"] > 500_000
    assert len(report["losses"]) == 3


def test_a_later_model_takes_an_alias_only_when_asked(http, client, served):
    accepted = http.post("/jobs", json=TOY | {"alias": "trial"})
    with http.stream("GET", f"{accepted.headers['location']}/events") as stream:
        events = [json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: ")]
    job = events[-1]

    assert (accepted.status_code, job["state"], job["is_default"]) == (202, "succeeded", False)
    assert [event["progress"] for event in events] == sorted(event["progress"] for event in events)
    assert http.get(job["query_url"] + "hot").json()["model"] == job["model"]
    assert client.similarity("hot", "cold")["model"] == served.model
    assert client.similarity("hot", "cold", model="trial")["model"] == job["model"]
    assert 'taxofit_job_stage_seconds_count{stage="fitting"}' in http.get("/metrics").text


def test_every_method_runs(client):
    jobs = [client.submit(**TOY, method=method)["id"] for method in TABLE_METHODS]

    assert [client.call("GET", f"/models/{client.wait(job)['model']}")["method"] for job in jobs] == TABLE_METHODS


def test_a_dry_run_reports_and_publishes_nothing(client):
    job = client.wait(client.submit(**TOY, dry_run=True)["id"])

    assert job["model"] is None
    assert job["result"]["lexicons"][0]["composed_examples"] == ["heart attack", "heart disease"]


def test_a_malformed_upload_fails_its_job_by_name_and_line(http, client):
    content = b"a 1.0 2.0\nb 1.0 2.0\nc 1.0\n"
    upload = http.post("/files", params={"name": "../mine.vec"}, content=content).json()
    job = client.wait(client.submit(**TOY | {"embeddings": upload["source"]})["id"])

    assert (upload["bytes"], upload["sha256"]) == (len(content), hashlib.sha256(content).hexdigest())
    assert (job["state"], job["attempts"]) == ("failed", 1)
    assert job["error"].startswith("mine.vec, line 3")


def test_a_retry_with_the_same_key_is_the_same_job(client):
    first, again = (client.submit(**TOY, dry_run=True, idempotency_key="once") for _ in range(2))

    assert first["id"] == again["id"]
    with pytest.raises(ApiError, match="another spec"):
        client.submit(**TOY, idempotency_key="once")


def test_cancelling_ends_the_work_and_frees_its_files(http, client, served, toy_job):
    id = toy_job(client, slow=True)
    upload = "/files/" + client.job(id)["spec"]["embeddings"].removeprefix("file:")
    eventually(lambda: client.job(id)["stage"] == "fitting")

    assert_problem(http.delete(upload), 409, id)
    assert client.cancel(id)["state"] == "cancelled"
    eventually(lambda: not served.server.job_processes(), 5)
    eventually(lambda: not list(served.settings["data_dir"].glob(f"models/*{id}*")), 10)
    assert http.delete(upload).status_code == 204


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"params": {"epochs": -1}}, "params.epochs"),
        ({"method": "df", "params": {"smoothing": 1}}, "df has no parameter"),
        ({"embeddings": "file:missing"}, "no file"),
        ({"embeddings": "hf:org/model"}, "does not allow"),
        ({"lexicon": "wordnet"}, "body.lexicon"),
        ({"alias": "a/b"}, "alias"),
    ],
)
def test_a_bad_spec_is_refused_at_once(http, change, text):
    assert_problem(http.post("/jobs", json=TOY | change), 422, text)


def test_bodies_that_are_no_spec(http):
    as_json = {"content-type": "application/json"}

    assert_problem(http.post("/jobs", content='{"embeddings": "x", "seed": NaN}', headers=as_json), 422, "seed")
    assert_problem(http.post("/jobs", data={"embeddings": "x"}), 422, "Send JSON")
    assert_problem(http.post("/files", content=b""), 422, "empty")
    assert_problem(http.post("/files", files={"file": b"a 1 2"}), 422, "not a form")


def test_lists_come_in_pages_newest_first(client):
    uploaded = [client.call("POST", "/files", content=b"x")["id"] for _ in range(5)]

    assert [file["id"] for file in client.items("files", limit=2)][:5] == uploaded[::-1]


def test_aliases_switch_roll_back_and_guard_their_models(cluster, toy_model):
    old, new = cluster.publish(toy_model.folder), cluster.publish(toy_model.folder)
    client, replica = cluster.api(open_models=1).client, cluster.api().client
    assert replica.similarity("hot", "cold")["model"] == old

    client.set_alias("default", new)
    assert client.similarity("hot", "cold")["model"] == new
    eventually(lambda: replica.similarity("hot", "cold")["model"] == new, 1)
    with pytest.raises(ApiError, match="in use by the alias default"):
        client.call("DELETE", f"/models/{new}")
    assert client.call("POST", "/aliases/default/rollback") == {"name": "default", "model": old, "previous": new}
    client.call("DELETE", f"/models/{new}")
    assert [path.name for path in (cluster.settings["data_dir"] / "models").iterdir()] == [old]
    with pytest.raises(ApiError, match="no earlier model"):
        client.call("POST", "/aliases/default/rollback")


def test_a_damaged_model_is_refused_by_name_while_others_serve(cluster, toy_model):
    sound, damaged = cluster.publish(toy_model.folder), cluster.publish(toy_model.folder)
    (cluster.settings["data_dir"] / "models" / damaged / "fitted.npy").write_bytes(b"half")
    client = cluster.api().client

    with pytest.raises(ApiError, match=f"{damaged} is damaged: fitted.npy"):
        client.set_alias("default", damaged)
    assert client.similarity("hot", "cold")["model"] == sound


def test_a_guess_is_replaced_and_every_finding_fetched_through_the_command_line(served, toy_files, write, tmp_path):
    path = write("list.txt", "Nr;Wort;Gegenwort\n1;hot;cold\n2;hot;=eisig\n")
    lexicon = f"{path},relation=antonym,columns=Wort:word+Gegenwort:other"
    command = [*TAXOFIT, "inspect", toy_files.vectors, "--lexicon", lexicon, "--out", tmp_path / "all.csv"]

    shown = subprocess.check_output([*command, "--server", served.server.url], text=True)

    assert "read as format=table,encoding=ascii,relation=antonym,columns=Wort:word+Gegenwort:other" in shown
    assert (tmp_path / "all.csv").read_text("utf-8-sig").splitlines()[1:] == ["list.txt,missing,'=eisig,,"]
