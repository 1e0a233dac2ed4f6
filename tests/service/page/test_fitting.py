import hashlib
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import toy
from tests.hub import save, serving
from tests.service.page.conftest import at_both_sizes, downloaded, press, upload


def open_form(page, cluster, vectors=None, **settings):
    server = cluster.api(**settings)
    page.goto(f"{server.url}/#fit")
    page.get_by_label("wordnet", exact=True).uncheck()
    if vectors:
        upload(page, "Upload vectors", vectors)
    return server.client


def newest_job(page):
    return page.locator("#jobs .card").first


@at_both_sizes
def test_from_an_empty_server_to_an_export(page, cluster, toy_files, write):
    server = cluster.api()
    page.goto(server.url)
    page.get_by_role("link", name="Start a fit").click()
    page.get_by_label("wordnet", exact=True).uncheck()
    upload(page, "Upload vectors", write("<img src=x>.vec", toy_files.vectors.read_bytes()))
    upload(page, "Upload a lexicon", toy_files.lexicon)
    expect(page.locator("#lexicons")).not_to_contain_text(".vec")
    expect(page.get_by_role("combobox", name="Vectors")).not_to_contain_text("terms.csv")
    page.get_by_text("Parameters").click()
    page.locator("[data-name=disjoint]").select_option(label="true")
    page.locator("[data-name=direction]").select_option(label="false")
    page.get_by_role("button", name="Start").dblclick()

    expect(newest_job(page)).to_contain_text("<img src=x>.vec fitted to terms.csv")
    expect(newest_job(page)).to_be_in_viewport()
    page.get_by_role("link", name="See what changed").click()
    expect(page.get_by_role("heading", name="How they moved")).to_be_visible()
    (job,) = server.client.items("jobs")
    assert job["spec"]["params"] == {"disjoint": True, "direction": False}
    page.get_by_role("link", name="Models").click()
    assert "<script>" in np.load(downloaded(page, page, "Download"))["words"]
    assert page.locator("img[src=x]").count() == 0


@at_both_sizes
def test_coverage_shows_everything_about_the_corrected_copy_of_a_lexicon(page, cluster, toy_files, write):
    open_form(page, cluster, toy_files.vectors)
    upload(page, "Upload a lexicon", write("mine.csv", "sofa,couch,synonym\n"))
    rows = ["hot,cold,synonym", "cold,hot,antonym", *(f"hot,odd{number},synonym" for number in range(25))]
    upload(page, "Upload a lexicon", write("mine.csv", "\n".join(rows)))
    press(page, "Check coverage only")

    expect(card := newest_job(page)).to_contain_text("mine.csv: 2 of 27 terms matched, 1 conflict.")
    expect(card.get_by_text("terms matched")).to_have_count(1)
    expect(card).to_contain_text("Read as format table; ascii; columns 1:word, 2:other, 3:relation")
    card.get_by_text("Terms with no vector (25)").click()
    expect(card.get_by_role("listitem")).to_have_count(25)
    assert downloaded(page, card, "Download the whole list").read_text("utf-8").count("missing,odd") == 25


def test_an_error_names_a_field_that_mends_it(page, cluster, toy_files, write):
    page.refusals = True
    open_form(page, cluster, toy_files.vectors)
    upload(page, "Upload a lexicon", write("pairs.txt", "hot cold\ncheap costly\n"))
    press(page, "Check coverage only")
    expect(newest_job(page)).to_contain_text("State its “Relation”")
    page.get_by_text("How to read it").click()
    page.locator("[data-field=relation]").select_option("antonym")
    press(page, "Check coverage only")
    expect(newest_job(page)).to_contain_text("relation antonym")

    message = page.locator("#job-form output")
    page.get_by_label("Language").fill("Italian")
    press(page, "Start")
    expect(message).to_have_text("Language: this is not a valid value.")
    page.get_by_label("Language").fill("it")
    expect(page.get_by_label("omw-it")).to_be_checked()
    page.get_by_label(re.compile("^Alias")).fill("my model")
    press(page, "Start")
    expect(message).to_contain_text("no spaces")


def test_the_running_job_and_older_ones_can_be_seen_cancelled_and_deleted(page, cluster, toy_job):
    server = cluster.api()
    toy_job(server.client, slow=True)
    for _ in range(12):
        server.client.cancel(toy_job(server.client))
    page.goto(f"{server.url}/#fit")

    expect(newest_job(page).locator(".tag")).to_have_text("running")
    press(newest_job(page), "Cancel")
    expect(page.locator("#jobs .tag.running")).to_have_count(0)
    press(page, "Show older jobs")
    expect(page.locator("#jobs .tag.cancelled")).to_have_count(13)
    press(newest_job(page), "Delete")
    expect(page.locator("#jobs .card")).to_have_count(12)
    page.get_by_text("Uploads", exact=True).click()
    press(page.locator("#uploads li").first, "Delete")
    expect(page.locator("#uploads li")).to_have_count(25)
    assert len(page.questions) == 3


@at_both_sizes
def test_a_transformer_is_fitted_to_its_end(page, cluster, toy_files, monkeypatch, tmp_path, write):
    with serving() as hub:
        hub.push(save(tmp_path / "model"))
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        open_form(page, cluster)
        page.get_by_role("textbox", name="Transformer").fill("org/model")
        page.get_by_text("More about the vectors").click()
        upload(page, "Upload a list of words", write("words.txt", "\n".join(toy.WORDS)))
        upload(page, "Upload a lexicon", toy_files.lexicon)
        press(page, "Start")
        page.get_by_role("link", name="See what changed").click(timeout=240_000)

    expect(page.get_by_role("heading", name="How they moved")).to_be_visible()
    expect(page.locator("#model")).to_contain_text("model fitted to terms.csv")


@pytest.fixture
def tiny_in_the_catalogue(toy_files, tmp_path, monkeypatch):
    """Every process of the server gets one more entry, whose file is on a loopback server."""
    handler = partial(SimpleHTTPRequestHandler, directory=toy_files.vectors.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        file = {"path": "vectors/tiny.txt", "url": f"http://127.0.0.1:{host.server_port}/toy.vec"}
        file["checksum"] = f"md5:{hashlib.md5(toy_files.vectors.read_bytes()).hexdigest()}"
        (tmp_path / "sitecustomize.py").write_text(
            "from taxofit.resources.catalogue import catalogue\n"
            f"catalogue()['vectors']['tiny'] = {{'bytes': 9000, 'files': [{file}]}}\n"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        yield
        host.shutdown()


@at_both_sizes
@pytest.mark.usefixtures("tiny_in_the_catalogue")
def test_vectors_are_downloaded_from_the_catalogue(page, cluster, toy_files, tmp_path):
    open_form(page, cluster, offline=0, cache_dir=tmp_path / "cache")
    page.get_by_role("combobox", name="Vectors").select_option("tiny")
    page.get_by_label("Language").fill("und")  # which has no benchmarks to download from elsewhere
    upload(page, "Upload a lexicon", toy_files.lexicon)
    press(page, "Start")

    expect(page.get_by_role("link", name="See what changed")).to_be_visible()
    assert (tmp_path / "cache" / "vectors" / "tiny.txt").read_bytes() == toy_files.vectors.read_bytes()
