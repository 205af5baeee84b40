"""The model-written test cases in ../cases, which train nothing."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from spacy_moodlex import score_texts

CASE_DIRECTORY = Path(__file__).parent.parent / "cases"
_COMPARED_SCORES = ["valence", "arousal", "emotionality", "joy", "anger"]


def check_case(text: str, expected: str, language: str) -> bool:
    """`expected` is a sign of valence, a level of arousal, emotions, or "=" and a text with the same scores."""
    table = score_texts([text, expected.removeprefix("=")], lang=language)
    scores = table.iloc[0]
    if expected.startswith("="):
        return np.allclose(*table[_COMPARED_SCORES].to_numpy(float), atol=1e-4, equal_nan=True)
    emotion = scores.emotion if isinstance(scores.emotion, str) else "none"
    checks = {
        "+": scores.valence > 5.2,
        "-": scores.valence < 4.8,
        "calm": scores.arousal < 5,
        "excited": scores.arousal > 6,
        "not joy": emotion != "joy",
    }
    return bool(checks.get(expected, emotion in expected.split("|")))


@cache
def run_cases(name: str) -> pd.DataFrame:
    """Return the cases of a file, with the column `passed`."""
    cases = pd.read_table(CASE_DIRECTORY / f"{name}.tsv", quoting=csv.QUOTE_NONE, na_filter=False)
    cases["language"] = cases.get("language", "en")
    return cases.assign(passed=[check_case(case.text, case.expected, case.language) for case in cases.itertuples()])
