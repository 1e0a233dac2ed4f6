import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.conftest import require

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 700}}


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture
def size():
    return "desktop"


at_both_sizes = pytest.mark.parametrize("size", SIZES)


@pytest.fixture
def page(cluster, browser, size):
    """A console error fails the test. The browser itself logs each refused request: `page.refusals` allows those."""
    with browser.new_context(viewport=SIZES[size], permissions=["clipboard-read", "clipboard-write"]) as context:
        page, errors = context.new_page(), []
        page.refusals, page.questions = False, []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: page.questions.append(dialog.message) or dialog.accept())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [error for error in errors if not (page.refusals and "Failed to load resource" in error)] == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def ask(page, form, *words):
    for field, word in zip(page.locator(f"#{form} input[name]").all(), words, strict=True):
        field.fill(word)
    page.keyboard.press("Enter")
    return page.locator("#neighbors" if form == "word-form" else f"#{form} output")


def downloaded(page, within, name):
    with page.expect_download() as download:
        press(within, name)
    return download.value.path()


def upload(page, label, path):
    page.get_by_label(label).set_input_files(path)
    expect(page.get_by_text(f"Uploaded {path.name}")).to_be_visible()
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
