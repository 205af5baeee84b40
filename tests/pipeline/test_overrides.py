import math
import pickle

import pandas as pd
import pytest
import spacy
from spacy.cli import app
from typer.main import get_command
from typer.testing import CliRunner

import spacy_moodlex.cli
from spacy_moodlex import MoodlexError, MoodlexWarning, explain_scores, score_texts
from spacy_moodlex.io import write_table
from spacy_moodlex.pipeline.factories import make_bundled_pipeline


@pytest.fixture
def editable():
    return make_bundled_pipeline()


@pytest.fixture
def anew(editable):
    return editable.get_pipe("moodlex_anew")


@pytest.fixture
def ealda(editable):
    return editable.get_pipe("moodlex_ealda")


def run_command(*arguments):
    return CliRunner().invoke(app, ["moodlex", *map(str, arguments)], catch_exceptions=False)


def get_entries(doc):
    return {term["entry"]: term for term in explain_scores(doc)["terms"]}


def test_overrides_set_words_and_phrases_and_leave_other_pipelines_unchanged(editable, anew, ealda, nlp):
    before = nlp("happy")._.valence, nlp("happy")._.arousal
    anew.override_entries({"Happy": {"valence": 2}, "red eye": {"valence": 1.5, "arousal": 3}})
    ealda.override_entries({"happy": {"anger": 0.9}, "red eye": {"sadness": 1}})
    doc = editable("I am happy")
    assert (doc[2]._.valence, doc._.emotion, doc[2]._.arousal) == (
        2,
        "anger",
        get_entries(doc)["happy"]["lexicon_values"]["arousal"],
    )
    assert get_entries(doc)["happy"]["overridden"] and get_entries(doc)["happy"]["lexicon_values"]["joy"] == 0
    assert (editable("Red eye")._.valence, editable("Red eye")._.emotion) == (1.5, "sadness")
    assert score_texts(["happy"], editable)["valence"][0] == 2
    assert (nlp("happy")._.valence, nlp("happy")._.arousal) == before
    anew.clear_overrides()
    assert editable("happy")._.valence == before[0]


def test_negation_applies_to_an_overridden_word(editable, anew, ealda):
    anew.override_entries({"fleek": {"valence": 8.5}})
    ealda.override_entries({"fleek": {"joy": 1}})
    doc = editable("I am not fleek")
    assert doc[3]._.negated and doc[3]._.valence < 5 and doc[3]._.emotion is None


def test_a_removed_word_counts_like_an_unknown_word(editable, anew, ealda):
    for pipe in (anew, ealda):
        pipe.override_entries({"killer": None, "fed up": None})
    removed, unknown = editable("what a killer party"), editable("what a qzx party")
    assert (removed._.valence, removed._.emotions) == (unknown._.valence, unknown._.emotions)
    assert math.isnan(editable("killer")._.valence) and "fed up" not in get_entries(editable("fed up"))


def test_overrides_outlast_saving_fitting_and_new_norms(editable, anew, ealda, sample, tmp_path):
    anew.override_entries({"scared": {"valence": 9}})
    ealda.override_entries({"scared": {"joy": 1}, "angry": None})
    editable.to_disk(tmp_path / "model")
    (tmp_path / "norms.csv").write_text("word,valence\nscared,2\nglad,8\n")
    for restored in (spacy.load(tmp_path / "model"), pickle.loads(pickle.dumps(editable))):
        restored.get_pipe("moodlex_anew").load_norms(tmp_path / "norms.csv", scale="1..9")
        lexicon = restored.get_pipe("moodlex_ealda").fit(sample[0], n_sweeps=10).lexicon
        assert (restored("scared")._.valence, restored("scared")._.emotion) == (9, "joy")
        assert "angry" not in lexicon.to_columns()["word"] + lexicon.report["top_words"]["anger"]


def test_a_fit_with_other_emotions_warns_and_keeps_the_overrides(editable, ealda, sample):
    ealda.override_entries({"scared": {"joy": 1}, "tired": None})
    ealda.fit(*sample, n_sweeps=10)
    with pytest.warns(MoodlexWarning, match="'scared' are kept but not applied"):
        assert (editable("scared")._.emotion, editable("tired")._.emotion) == ("scared", None)
    assert ealda.overrides["scared"] == {"joy": 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("overrides.yml", "layover: {valence: 2, anger: 0.9}\nfleet: null\nno: ~\n"),
        ("overrides.json", '{"layover": {"valence": 2, "anger": 0.9}, "fleet": null, "no": null}'),
        ("overrides.csv", "\ufeffWord;Valence;Anger;Note\r\nLayover;2;0,9;long\r\nfleet;;;ships\r\n;;;\r\nno;;;\r\n"),
    ],
)
def test_one_file_serves_both_annotators(anew, ealda, tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert anew.override_entries(tmp_path / name).overrides == {"layover": {"valence": 2}, "fleet": None, "no": None}
    assert ealda.override_entries(tmp_path / name).overrides == {"layover": {"anger": 0.9}, "fleet": None, "no": None}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_only_the_edited_rows_of_an_export_become_overrides(anew, ealda, tmp_path, suffix):
    table = pd.DataFrame(ealda.lexicon.to_columns()).set_index("word")
    if suffix == ".xlsx":  # a filtered sheet, with the precision that it displays
        table = table[table.index.str.contains("^(?:happy|sad|killer|furious|true|false|null|=.*)$")].round(2)
    table.loc["happy", list(ealda.labels)] = [0.75, 0.75, 0, 0, 0, 0]
    table.loc["sad", "emotion"], table.loc["furious", "emotion"] = "Fear", None
    table.loc["killer"] = None
    table.loc["qzx", "emotion"] = "joy"
    write_table(tmp_path / f"lexicon{suffix}", table.reset_index().astype(object).where(pd.notna, None).to_dict("list"))
    expected = {
        "happy": {"anger": 0.5, "disgust": 0.5},
        "sad": {"fear": 1},
        "furious": {},
        "killer": None,
        "qzx": {"joy": 1},
    }
    assert ealda.override_entries(tmp_path / f"lexicon{suffix}").overrides == expected
    assert anew.override_entries(tmp_path / f"lexicon{suffix}").overrides == {"killer": None}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"ok": None, "delay": {"rage": 1}}, "'delay' names 'rage'.*'anger'"),
        ({"delay": {"valence": 2}}, "names 'valence'"),
        ({"delay": {"anger": 1.5}}, "1.5 for 'anger'.*0 to 1"),
        ({"delay": {"anger": math.nan}}, "nan for 'anger'"),
        ({"delay": {"anger": "high"}}, "'high' for 'anger'"),
        ({"delay": 0.5}, "map a word to its values"),
        ({"delay": {"anger": 1}, "DELAY": {"fear": 1}}, "repeat 'delay', 'DELAY' with different values"),
        ({"@united": None}, "can match no text"),
        (["delay"], "got a list"),
        ("word,valence\ndelay,0\n", "0.0 for 'valence'.*1 to 9"),
        ("word,anger\ndelay,0.5\ndelay,0.6\n", "repeat 'delay' with different values"),
        ("word,emotion\ndelay,rage\n", "names 'rage'"),
        ("word,angr\ndelay,1\n", "names 'angr'"),
        ("name,anger\ndelay,1\n", "no column 'word'"),
        ("word,note\ndelay,long\n", "no column of values"),
    ],
)
def test_invalid_overrides_raise_and_change_nothing(ealda, tmp_path, overrides, message):
    if isinstance(overrides, str):
        (tmp_path / "overrides.csv").write_text(overrides)
        overrides = tmp_path / "overrides.csv"
    with pytest.raises(MoodlexError, match=message):
        ealda.override_entries(overrides)
    assert ealda.overrides == {}


def test_every_command_that_scores_or_trains_takes_overrides():
    for name, command in get_command(spacy_moodlex.cli.app).commands.items():
        assert "overrides" in [parameter.name for parameter in command.params] or name == "export"


def test_commands_apply_overrides_and_never_replace_their_file(sample_path, tmp_path):
    path, posts = tmp_path / "overrides.csv", tmp_path / "posts.csv"
    path.write_text(content := "word,valence,joy\nscared,9,1\n")
    posts.write_text("text\nscared\n")
    assert run_command("annotate", posts, path, "--overrides", path).exit_code == 1 and path.read_text() == content
    run_command("train", sample_path, tmp_path / "model", "--overrides", path, "--sweeps", 10)
    for options in (["--overrides", path], ["--model", tmp_path / "model"]):
        run_command("annotate", posts, tmp_path / "scored.csv", *options)
        assert pd.read_csv(tmp_path / "scored.csv").loc[0, ["valence", "emotion"]].tolist() == [9, "joy"]
        (tmp_path / "scored.csv").unlink()
