import shutil
import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.conftest import require


@pytest.fixture
def page():
    require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        expect.set_options(timeout=60_000)
        yield page
        browser.close()


def ask(page, form, *words):
    for field, word in zip(page.locator(f"#{form} input[name]").all(), words, strict=True):
        field.fill(word)
    page.keyboard.press("Enter")
    return page.locator("#neighbors" if form == "word-form" else f"#{form} output")


def test_from_an_empty_server_to_an_export(page, cluster, toy_files, write):
    page.goto(cluster.api().url)
    page.get_by_role("link", name="Start a fit").click()
    page.get_by_label("wordnet").uncheck()
    page.get_by_label("Upload vectors").set_input_files(write("<img src=x>.vec", toy_files.vectors.read_bytes()))
    expect(page.get_by_text("Uploaded <img src=x>.vec")).to_be_visible()
    page.get_by_label("Upload a lexicon").set_input_files(toy_files.lexicon)
    expect(page.get_by_label("terms.csv", exact=True)).to_be_checked()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("in 3 epochs")).to_be_visible()
    page.get_by_role("link", name="See what changed").click()
    expect(page.get_by_role("heading", name="How they moved")).to_be_visible()

    before = ask(page, "word-form", "<script>").locator(".card").first
    expect(before.get_by_role("row").filter(has_text="=1+1")).to_contain_text("antonym")
    expect(page.get_by_role("img", name="How the neighbours of <script> moved")).to_be_visible()
    expect(ask(page, "entailment", "tiger", "animal")).to_contain_text("tiger → feline → animal")
    expect(ask(page, "analogy", "dog", "canine", "cat").get_by_role("row").first).to_contain_text("feline")
    ask(page, "similarity", "r&d", "c#").get_by_text("Copy as curl").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert '"b":"c#"' in subprocess.check_output(page.evaluate("navigator.clipboard.readText()"), shell=True, text=True)

    page.get_by_role("link", name="Models").click()
    page.get_by_role("textbox", name="Alias", exact=True).fill("search")
    page.get_by_role("button", name="Set alias").click()
    expect(page.locator(".tag.alias")).to_have_text(["default", "search"])
    expect(page.locator("#comparison")).to_contain_text("simlex999")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "<script>" in np.load(download.value.path())["words"]

    page.set_viewport_size({"width": 360, "height": 700})
    for view in "Explore", "Fit", "Models":
        page.get_by_role("navigation").get_by_text(view).click()
        expect(page.locator(f"#{view.lower()}-view .card:visible").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("img[src=x]").count() == 0
    assert page.errors == []


def test_a_key_a_cancelled_job_and_an_unknown_word(page, cluster, toy_model, toy_job):
    cluster.publish(toy_model.folder)
    server = cluster.api(api_keys="sesame", key="sesame")
    toy_job(server.client, slow=True)
    page.goto(f"{server.url}/#fit")
    page.get_by_label("Key").fill("sesame")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#jobs .tag")).to_have_text("cancelled")
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("heading", name="Before")).to_be_visible()

    assert page.errors == []
    expect(ask(page, "word-form", "tigre")).to_contain_text("Did you mean 'tiger'")
