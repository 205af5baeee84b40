import json

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from spacy_moodlex.cli import app


def run_moods(posts, tmp_path, *options):
    """Return the command's output, and the text of every file that it wrote."""
    posts.to_csv(tmp_path / "posts.csv", index=False)
    arguments = ["moods", tmp_path / "posts.csv", tmp_path / "out", "--label", "mood", "--workers", 1, *options]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    paths = [path for path in (tmp_path / "out").rglob("*.*") if path.suffix in (".html", ".csv", ".json", ".svg")]
    return result.output, {path.name: path.read_text("utf-8") for path in paths}


def test_shuffled_tags_give_no_patterns_and_a_reason(sample, tmp_path):
    posts = pd.DataFrame({"text": sample[0], "mood": np.random.default_rng(0).permutation(sample[1])})
    output, files = run_moods(posts, tmp_path)
    assert "Found no patterns" in output and output.count("randomly permuted tags") == 1
    assert json.loads(files["patterns.json"]) == [] and len(files["associations.csv"].splitlines()) == 1
    assert "<b>no patterns</b>" in files["report.html"] and "say most about" not in files["report.html"]


def test_rare_tags_and_one_authors_words_are_never_printed(sample, tmp_path):
    posts = pd.DataFrame({"text": sample[0], "mood": sample[1], "user": np.arange(len(sample[0])) % 13})
    posts.loc[posts["user"] == 0, "text"] += " zzqword"
    posts.loc[1, "mood"] = "worried about zzqtag"
    output, files = run_moods(posts, tmp_path)
    assert "column 'user'" in output and "Left out 1 of 17 tags" in output
    assert not any("zzq" in text for text in [output, *files.values()])
    assert all(0 < pattern["stability"] <= 1 for pattern in json.loads(files["patterns.json"]))
    assert "zzqword" in run_moods(posts, tmp_path, "--no-author")[1]["associations.csv"]
