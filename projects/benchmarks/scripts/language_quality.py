"""The quality of each language's bundled tables."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from cases import run_cases
from common import Table, main, measure_best_time
from corpora import EKMAN, Data
from sklearn.metrics import roc_auc_score

from spacy_moodlex import score_texts
from spacy_moodlex.data import DEFAULT_LANGUAGE, list_languages

sys.path.append(str(Path(__file__).parents[2] / "context_model/scripts"))
from sources import LABEL_DIRECTORY, is_held_out, read_label_file, read_xed_pairs

_MIN_LINES = 50
_TIMED_BYTES = 10_000_000


def compute_language_auc(table: pd.DataFrame, language: str) -> float:
    gold = table[EKMAN].to_numpy() == 1
    scores = score_texts(table.text, lang=language)[EKMAN].fillna(1 / len(EKMAN)).to_numpy()
    return 100 * roc_auc_score(gold[:, gold.any(axis=0)], scores[:, gold.any(axis=0)])


def measure_languages(data: Data, split: str) -> Table:
    """Macro AUC on half of BRIGHTER and on held-out XED lines; r with word norms; cases passed, in per cent."""
    brighter = pd.read_csv(data.directory / "brighter/texts.csv.gz")
    brighter = brighter[(brighter.index % 2 == 0) == (split == "dev")]
    pairs, lines = read_xed_pairs(data.directory), pd.read_csv(data.directory / "xed/projections.csv.gz").dropna()
    is_english = lines.language == "en"
    lines = lines[np.where(is_english, lines.text.map(is_held_out), lines.text.isin(pairs.text[pairs.held_out]))]
    norms, cases = pd.read_csv(data.directory / "word_norms/ratings.csv.gz"), run_cases("languages")
    table: dict[str, dict[str, float]] = {language: {} for language in list_languages()}
    for language, row in table.items():
        row["Cases"] = 100 * cases.passed[cases.language == language].mean()
        if len(rows := lines[lines.language.str[:2] == language]) >= _MIN_LINES:
            row |= {"XED": compute_language_auc(rows, language), "XED lines": len(rows)}
        if len(rows := brighter[brighter.language == language]):
            row["BRIGHTER"] = compute_language_auc(rows, language)
        if len(rows := norms[norms.language == language].reset_index()):
            scores = score_texts(rows.word, lang=language)
            for name in ("valence", "arousal"):  # a word without an entry gets the mean rating
                row[f"Word {name}"] = scores[name].fillna(scores[name].mean()).corr(rows[name])
    return table


def measure_language_speed(data: Data, split: str) -> Table:
    """Nanoseconds a byte of `score_texts`, on each language's model-written sentences repeated to 10 MB."""
    table = {}
    for language in list_languages():
        path = LABEL_DIRECTORY / language / ("pairs.txt" if language == DEFAULT_LANGUAGE else "sentences.txt")
        texts = read_label_file(path, "").texts
        byte_count = sum(len(text.encode()) for text in texts)
        copies = _TIMED_BYTES // byte_count
        table[language] = {
            "ns": 1e9
            * measure_best_time(partial(score_texts, texts * copies, lang=language), 2)
            / (copies * byte_count)
        }
    return table


if __name__ == "__main__":
    main(measure_languages, measure_language_speed, splits=True)
