import re
import subprocess

import pytest
from playwright.sync_api import expect

import taxofit
from tests.service.page.conftest import ask, at_both_sizes, downloaded, press


@pytest.fixture
def server(cluster, toy_model):
    """With two fits of one file. The first is the default."""
    ids = [cluster.publish(toy_model.folder) for _ in range(2)]
    running = cluster.api()
    running.models = ids
    return running


@at_both_sizes
def test_every_question_is_answered_in_sight(page, server, toy_model):
    page.goto(server.url)
    expect(page.get_by_role("heading", name="How they moved")).to_be_visible()

    before = ask(page, "word-form", "<script>").locator(".card").first
    expect(before.get_by_role("row").filter(has_text="=1+1")).to_contain_text("antonym")
    expect(page.locator("#word-form input")).to_be_focused()
    expect(answer := ask(page, "entailment", "tiger", "animal")).to_contain_text("tiger → feline → animal")
    expect(answer).to_be_in_viewport(ratio=0.9)
    expect(ask(page, "analogy", "dog", "canine", "cat").get_by_role("row").first).to_contain_text("feline")
    first, second = toy_model.encode(["a hot dog", "a cold dog"])
    expect(ask(page, "sentences", "a hot dog", "a cold dog")).to_contain_text(f"→ {first @ second:.2f}")
    ask(page, "similarity", "r&d", "c#").get_by_text("Copy as curl").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert '"b":"c#"' in subprocess.check_output(page.evaluate("navigator.clipboard.readText()"), shell=True, text=True)

    expect(ask(page, "word-form", "heart attack").get_by_role("img")).to_have_accessible_name(re.compile("heart att"))
    assert page.evaluate("""() => {
        const map = document.querySelector("#neighbors svg"), all = map.getBBox(), view = map.viewBox.baseVal;
        return all.x >= view.x && all.x + all.width <= view.x + view.width }""")


def test_the_address_keeps_the_model_and_the_word(page, server):
    page.goto(f"{server.url}/#explore?model={server.models[1]}&word=tiger")
    page.locator("#neighbors").get_by_role("button", name="lion").first.click()
    expect(page.get_by_role("img", name="How the neighbours of lion moved")).to_be_visible()
    expect(page.locator("#neighbors")).to_be_focused()
    page.reload()
    expect(page.locator("#word-form input")).to_have_value("lion")
    page.go_back()

    expect(page.get_by_role("img", name="How the neighbours of tiger moved")).to_be_visible()
    expect(page.locator("#model")).to_have_value(server.models[1])
    page.goto(f"{server.url}/#explore?model=gone")
    expect(page.get_by_role("alert")).to_contain_text("no longer on the server")
    expect(page.locator("#neighbors")).to_be_hidden()


def test_a_late_answer_does_not_appear_under_another_model(page, server):
    page.goto(server.url)
    expect(page.get_by_role("heading", name="Before")).to_be_visible()
    held = []
    page.route("**/entailment?*", lambda route: held.append(route))
    expect(answer := ask(page, "entailment", "tiger", "animal")).to_have_attribute("aria-busy", "true")

    page.locator("#model").select_option(server.models[1])
    expect(answer).not_to_have_attribute("aria-busy", "true")
    with page.expect_response("**/entailment?*") as response:
        held[0].continue_()
    response.value.finished()

    expect(ask(page, "similarity", "hot", "cold")).to_contain_text("cosine")
    expect(answer).to_be_empty()


def test_a_suggestion_can_be_clicked(page, server):
    page.refusals = True
    page.goto(server.url)
    expect(page.get_by_role("heading", name="Before")).to_be_visible()

    press(answer := ask(page, "similarity", "lion", "tigre"), "tiger")

    expect(answer).to_contain_text("cosine")
    expect(page.get_by_label("Second word")).to_have_value("tiger")


@at_both_sizes
def test_a_list_is_linked_and_downloaded_and_its_concepts_can_be_walked(page, server):
    page.goto(f"{server.url}/#concepts")
    page.get_by_role("textbox").fill("a big tiger\n\nxyzzy\nwolf")
    press(page, "Link")

    expect(page.locator("#link-form li")).to_have_count(3)
    table = downloaded(page, page, "Download as SSSOM").read_text()
    assert re.search(r"wolf\trdfs literal\tskos:exactMatch.*", table) and "xyzzy\trdfs literal" in table  # noqa: PT018
    page.get_by_role("link", name="wolf").click()
    page.locator("#concept").get_by_role("link", name="canine").click()
    expect(page.locator("#concept a")).to_have_text(["animal", "dog", "wolf"])
    expect(page.locator("#concept h1")).to_be_in_viewport()


@at_both_sizes
def test_suggested_rules_are_reviewed_and_downloaded(page, cluster, toy_files):
    model = taxofit.fit(toy_files.vectors, toy_files.lexicon, method="none", benchmarks=[])
    cluster.publish(model.folder)
    page.goto(f"{cluster.api().url}/#rules")
    press(page, "Suggest rules")
    items = page.locator("#review li")
    press(items.nth(0), "Accept")
    press(items.nth(1), "Reject")
    accepted, rejected = (tuple(items.nth(place).locator("b").inner_text().split(" ↔ ")) for place in (0, 1))
    page.reload()
    press(page, "Suggest rules")
    expect(page.locator("#review")).to_contain_text("1 accepted and 1 rejected")

    decisions = taxofit.read_lexicon(downloaded(page, page, "Download decisions as a lexicon"))
    rules = taxofit.read_lexicon(downloaded(page, page, "Download rules for Solr or Elasticsearch"))

    assert decisions.pairs == [(*accepted, "synonym"), (*rejected, "forbidden")]
    pairs = {frozenset(pair[:2]) for pair in rules.pairs}
    assert pairs & set(map(frozenset, [accepted, rejected, ("sofa", "couch")])) == {
        frozenset(accepted),
        frozenset({"sofa", "couch"}),
    }


@at_both_sizes
def test_models_are_compared_made_default_rolled_back_and_deleted(page, server):
    page.goto(f"{server.url}/#models")
    new, old = (page.locator("#model-list .card").nth(place) for place in (0, 1))
    expect(page.locator("#comparison").get_by_role("cell", name="86%")).to_have_count(2)  # 6 of its 7 pairs
    assert new.locator(".tick b").inner_text() != old.locator(".tick b").inner_text()

    new.get_by_label("New alias").fill("Default")
    press(new, "Add alias")
    expect(new.locator(".tag.alias")).to_have_text("default")
    press(new, "Roll back")
    expect(old.locator(".tag.alias")).to_have_text("default")
    press(new, "Make default")
    press(new, "Remove alias")
    expect(page.locator(".tag.alias")).to_have_count(0)
    press(old, "Delete")
    expect(page.locator("#model-list .card")).to_have_count(1)
    assert len(page.questions) == 5

    page.goto(f"{server.url}/models/{server.models[1]}/report.html")
    (after := page.get_by_role("columnheader", name="After", exact=True).first).scroll_into_view_if_needed()
    expect(after).to_be_in_viewport(ratio=1)
    assert page.evaluate("[...document.querySelectorAll('.wide')].every(box => box.scrollWidth <= box.clientWidth)")


def test_a_failed_first_request_and_a_failed_download_are_shown_and_can_be_retried(page, server):
    page.refusals = True
    page.route("**/catalogue", lambda route: route.abort(), times=1)
    page.goto(f"{server.url}/#models")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    press(page, "Try again")
    page.route("**/export?*", lambda route: route.abort(), times=1)

    press(card := page.locator("#model-list .card").first, "Download")
    expect(card.get_by_role("alert")).to_contain_text("not answering")
    assert downloaded(page, card, "Download").stat().st_size


def test_a_key_that_is_wrong_or_has_a_curly_quotation_mark_can_be_typed_again(page, cluster, toy_model):
    page.refusals = True
    cluster.publish(toy_model.folder)
    page.goto(cluster.api(api_keys="sesame", key="sesame").url)

    expect(ask(page, "key", "“sesame”")).to_contain_text("no quotation marks")
    expect(ask(page, "key", "barley")).to_have_text("The server does not know that key.")
    ask(page, "key", "sesame")
    expect(page.get_by_role("heading", name="Before")).to_be_visible()
