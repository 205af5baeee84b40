from importlib.metadata import distribution

import pandas as pd
import pytest
import spacy
from spacy.cli import app
from spacy.util import load_config, registry, walk_dict
from typer.testing import CliRunner

TEXT = "I was so scared, and now I am furious!"


@pytest.fixture
def norms(tmp_path):
    """A table as ANEW lays it out, with made-up ratings for the sample's moods and a few common words."""
    words = "happy excited grateful content tired bored sad lonely angry scared work home day night time friend"
    rows = [f"{word}\t{i}\t{8.5 - i / 2.2:.2f}\t1\t{2 + i % 7}\t1\t5\t1" for i, word in enumerate(words.split())]
    path = tmp_path / "ANEW.TXT"
    path.write_text("\n".join(["Word\tWdnum\tValMn\tValSD\tAroMn\tAroSD\tDomMn\tDomSD", *rows]))
    return path


@pytest.fixture
def assemble(root, tmp_path):
    def assemble_config(name, **overrides):
        output = tmp_path / name
        run_spacy_cli("assemble", root / f"configs/{name}.cfg", output, **overrides)
        for file in ("config.cfg", "meta.json", "vocab/strings.json"):
            saved = (output / file).read_text("utf-8")
            assert str(root) not in saved and str(tmp_path.parent) not in saved
        nlp = spacy.load(output)
        assert nlp.meta["requirements"] == ["spacy-moodlex>=0.2.0"]
        return nlp

    return assemble_config


def run_spacy_cli(*arguments, **overrides):
    options = [part for key, value in overrides.items() for part in (f"--{key.replace('__', '.')}", value)]
    result = CliRunner().invoke(app, list(map(str, [*arguments, *options])), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_every_registered_name_resolves(root):
    entries = [entry for entry in distribution("spacy-moodlex").entry_points if entry.group != "spacy_cli"]
    for entry in entries:
        assert getattr(registry, entry.group.removeprefix("spacy_")).get(entry.name), entry.name
    used = {
        (path[-1].removeprefix("@"), value)
        for file in root.glob("configs/*.cfg")
        for path, value in walk_dict(load_config(file))
        if path[-1].startswith("@") and value.startswith("moodlex")
    }
    assert used and used <= {(entry.group.removeprefix("spacy_"), entry.name) for entry in entries}


def test_lexicon_takes_seeds_and_another_language(assemble, sample_path):
    corpus, seeds = sample_path.with_name("posts_de.csv"), sample_path.with_name("seeds_de.yml")
    nlp = assemble("lexicon", paths__corpus=corpus, paths__seeds=seeds, nlp__lang="de")
    assert nlp("Ich bin so traurig.")._.emotion == "trauer"


def test_lexicon_learns_from_tags(assemble, sample_path, sample):
    nlp = assemble("lexicon", paths__corpus=sample_path, columns__label="mood")
    assert set(nlp(TEXT)._.emotions) == set(sample[1])


def test_moods_match_a_fit_in_python(assemble, sample_path, fitted):
    nlp = assemble("moods", paths__corpus=sample_path)
    assert nlp.get_pipe("moodlex_moods").patterns == fitted.get_pipe("moodlex_moods").patterns


def test_pipeline_matches_a_fit_in_python(assemble, sample_path, fitted):
    doc, expected = assemble("pipeline", paths__corpus=sample_path)(TEXT), fitted(TEXT)
    assert (doc._.valence, doc._.moods) == (expected._.valence, expected._.moods)
    posts, nlp = pd.read_csv(sample_path), spacy.blank("en")
    nlp.add_pipe("moodlex_ealda").fit(posts.text, authors=posts.author)
    assert doc._.emotions == nlp(TEXT)._.emotions


@pytest.mark.filterwarnings("ignore::spacy_moodlex.core.errors.MoodlexWarning")  # so small a table leaves moods unrated
def test_paper(assemble, sample_path, norms):
    nlp = assemble("paper", paths__corpus=sample_path, paths__norms=norms)
    assert [pipe.preset for _, pipe in nlp.pipeline] == ["paper"] * 3
    assert nlp("not happy")._.valence == pytest.approx(8.5)
    assert nlp.meta["norms"]["moodlex_anew"]["source"].startswith("ANEW")


def test_combine_fits_nothing(assemble, fitted, fitted_path):
    sources = {f"components__moodlex_{name}__source": fitted_path for name in ("anew", "ealda", "moods")}
    doc, expected = assemble("combine", **sources)(TEXT), fitted(TEXT)
    assert (doc._.valence, doc._.emotions, doc._.moods) == (expected._.valence, expected._.emotions, expected._.moods)


def test_textcat_trains_and_reads_the_features(root, tmp_path, sample_path, sample):
    paths = {"paths__train": sample_path, "paths__dev": sample_path}
    steps = {"training__max_steps": 6, "training__eval_frequency": 5}
    run_spacy_cli("train", root / "configs/textcat.cfg", "--output", tmp_path, **paths, **steps)
    nlp = spacy.load(tmp_path / "model-last")
    cats = nlp(TEXT).cats
    assert set(cats) == set(sample[1])
    assert nlp(TEXT, disable=["moodlex_ealda"]).cats != cats
