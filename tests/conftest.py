import csv
import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The public corpora and norms, in the directory layout of docs/credits.md."""
    if not os.environ.get("MOODLEX_DATA"):
        pytest.skip("set MOODLEX_DATA to the directory of public data")
    return Path(os.environ["MOODLEX_DATA"])


@pytest.fixture(scope="session")
def nlp():
    """Both annotators on the bundled tables. Tests must not modify it."""
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew")
    nlp.add_pipe("moodlex_ealda")
    return nlp


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def sample_path(root):
    return root / "projects/moodlex/sample/posts.csv"


@pytest.fixture(scope="session")
def sample(sample_path):
    """The model-written posts, and their moods."""
    with sample_path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["mood"] for row in rows]


@pytest.fixture(scope="session")
def fitted(sample):
    """All three pipes, fitted to the sample. Tests must not modify it."""
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew")
    nlp.add_pipe("moodlex_ealda").fit(sample[0])
    nlp.add_pipe("moodlex_moods").fit(*sample)
    return nlp


@pytest.fixture(scope="session")
def fitted_path(fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted")
    fitted.to_disk(path)
    return path
