import csv

import pandas as pd
import pytest
import spacy
from spacy.cli import app
from typer.testing import CliRunner

import spacy_moodlex.cli  # noqa: F401
from spacy_moodlex import MoodlexWarning, compare
from spacy_moodlex.analysis.languages import list_language_warnings
from spacy_moodlex.batch.inputs import make_job
from spacy_moodlex.batch.languages import select_language_rows
from spacy_moodlex.pipeline.blank import make_blank_pipeline
from spacy_moodlex.text import detection

FINNISH = [
    f"Olen tänään todella {word}, koska juna oli taas myöhässä" for word in ("iloinen", "surullinen", "vihainen")
]


def run_moodlex(*arguments):
    return CliRunner().invoke(app, ["moodlex", *map(str, arguments), "--workers", "1"], catch_exceptions=False)


def write_posts(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "mood"), *rows])
    return path


@pytest.fixture(scope="module")
def mixed_path(sample, tmp_path_factory):
    rows = [*((text, "happy") for text in FINNISH), *zip(*sample, strict=True)]
    return write_posts(tmp_path_factory.mktemp("mixed") / "posts.csv", rows)


def test_annotate_counts_unsupported_rows(mixed_path, tmp_path):
    output = run_moodlex("annotate", mixed_path, tmp_path / "out.csv").output
    assert "en 416." in output and "3 rows have empty scores" in output and "fi 3." in output
    frame = pd.read_csv(tmp_path / "out.csv")
    assert frame["language"].tolist() == ["fi"] * 3 + ["en"] * 416
    assert frame["valence"].isna().tolist()[:4] == [True, True, True, False]
    assert "empty scores" not in run_moodlex("annotate", mixed_path, tmp_path / "en.csv", "--lang", "en").output
    assert "language" not in pd.read_csv(tmp_path / "en.csv")


def test_fits_leave_out_other_languages(mixed_path, sample_path, tmp_path):
    output = run_moodlex("moods", mixed_path, tmp_path / "mixed", "--label", "mood").output
    assert "main language is en" in output and "Left out 3 rows in other languages: fi 3." in output
    assert "416 posts" in output and "iloinen" not in (tmp_path / "mixed/associations.csv").read_text("utf-8")
    assert (
        "No row of"
        in run_moodlex(
            "train", write_posts(tmp_path / "fi.csv", zip(FINNISH, "abc", strict=True)), tmp_path / "en", "--lang", "en"
        ).output
    )


def test_main_language_of_a_fit_counts_every_row(mixed_path, monkeypatch):
    monkeypatch.setattr(detection, "_MAX_VOTES", 3)
    job, language, excluded_counts = select_language_rows(make_job(mixed_path))
    assert (language, excluded_counts) == ("en", {"fi": 3})
    assert [batch.shape for batch in job.iter_blocks("Reading", ["mood"])] == [(416, 1)]


def test_unsupported_language_needs_seeds(tmp_path):
    corpus = write_posts(tmp_path / "fi.csv", [(f"{text} {i}", "") for i in range(20) for text in FINNISH])
    result = run_moodlex("train", corpus, tmp_path / "model")
    assert result.exit_code == 1 and "'fi' has no bundled tables" in result.output and "--seeds" in result.output
    (tmp_path / "seeds.yml").write_text("ilo: [iloinen]\nsuru: [surullinen]\n", "utf-8")
    assert run_moodlex("train", corpus, tmp_path / "model", "--seeds", tmp_path / "seeds.yml").exit_code == 0
    nlp = spacy.load(tmp_path / "model")
    assert (nlp.lang, nlp("Olen surullinen")._.emotion) == ("fi", "suru")


def test_compare_counts_unscored_posts(sample):
    frame = pd.DataFrame({"text": [*sample[0][:20], *FINNISH], "site": [*"ab" * 10, *"aab"]})
    with pytest.warns(MoodlexWarning, match="3 post.s. are in a language .* fi 3"):
        comparison = compare(frame, by="site")
    assert comparison.languages.values.tolist() == [
        ["a", "en", 10, 10],
        ["a", "fi", 2, 0],
        ["b", "en", 10, 10],
        ["b", "fi", 1, 0],
    ]
    assert compare(frame, by="site", lang="en").languages.empty


def test_groups_that_differ_in_language_are_reported():
    def list_warnings(first_counts, second_counts):
        rows = [
            (group, language, count, count)
            for group, counts in (("a", first_counts), ("b", second_counts))
            for language, count in zip(("en", "es"), counts, strict=True)
        ]
        return list_language_warnings(pd.DataFrame(rows, columns=["group", "language", "posts", "scored"]))

    assert list_warnings((900, 100), (880, 120)) == list_warnings((9, 1), (7, 3)) == []
    assert "differ in language" in list_warnings((900, 100), (700, 300))[0]
    assert "differ in language" in list_warnings((3, 0), (0, 3))[0]


@pytest.mark.parametrize("language", ["ja", "ko", "th", "vi", "und-Latn"])
def test_blank_pipeline_loads_without_a_tokenizer_package(language, tmp_path):
    make_blank_pipeline(language).to_disk(tmp_path)
    assert spacy.load(tmp_path)("嬉しい day").text == "嬉しい day"
