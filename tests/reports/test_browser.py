import shutil

import pandas as pd
import pytest

from spacy_moodlex import validate
from spacy_moodlex.reports.validation import write_validation_report


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.mark.parametrize(
    ("file", "table"),
    [
        ("moods/report.html", "moods"),
        ("arcs/report.html", "texts"),
        ("authors/report.html", "authors"),
        ("lexicon/report.html", "emotions"),
        ("lexicon.examples.html", "emotions"),
        ("comparison/report.html", "groups"),
        ("trends/report.html", "prevalence"),
        ("targets/report.html", "targets"),
    ],
)
def test_a_report_opens_offline_on_a_phone_and_can_be_searched(browser, reports, awkward, file, table):
    page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
    errors, requests = [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((reports / file).as_uri())

    assert page.locator("h2").first.inner_text() == "Findings"
    assert page.locator("header p").inner_text() == "<i>posts</i>.csv"
    assert page.locator("script").count() == 1
    assert page.evaluate("document.images.length > 1 && [...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    rows, search = page.locator(f"#{table}-table tbody tr:visible"), page.locator(f"#{table}-table input")
    n_rows = rows.count()
    search.fill(awkward["sad"].upper())
    assert 0 < rows.count() < n_rows
    assert rows.first.locator("td").first.inner_text() == awkward["sad"]
    search.fill("no such thing")
    assert page.locator(f"#{table}-table output").inner_text() == f"0 of {n_rows} rows"
    search.fill("")
    assert rows.count() == n_rows

    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [(reports / file).as_uri()]


def test_the_validation_report_opens_offline_and_shows_texts_as_text(browser, sample, tmp_path):
    texts = [f"<script>x()</script> {text}" for text in sample[0]]
    result = validate(pd.DataFrame({"text": texts, "anger": [mood == "angry" for mood in sample[1]]}), label="anger")
    write_validation_report(result, tmp_path, {"Corpus": "<i>posts</i>.csv"})
    page, errors = browser.new_page(viewport={"width": 360, "height": 740}, offline=True), []
    page.on("console", lambda message: errors.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())

    assert page.locator("script").count() == 1 and errors == []
    assert page.evaluate("document.images.length > 1 && [...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert f"an AUC of {result.metrics.auc[0]:.2f} (95% CI" in page.locator("#paragraph").inner_text()
    rows = page.locator("#errors-table tbody tr:visible")
    n_rows = rows.count()
    page.locator("#errors-table input").fill(result.errors.text[0][:60])
    assert 0 < rows.count() < n_rows and result.errors.explanation[0] in rows.first.inner_text()
