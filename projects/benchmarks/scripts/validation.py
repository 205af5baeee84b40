"""What tuning on a few labels gains on held-out texts, and how well `validate` predicts it."""

import logging
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import Table, build_pipeline, compute_macro_auc, fit_pipeline, main, run_command
from corpora import EKMAN, EKMAN_OF_MOOD, Data, make_indicators
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from spacy.language import Language

from spacy_moodlex import MoodlexError, MoodlexWarning, validate
from spacy_moodlex.ealda.inference import THETA

LABEL_COUNTS = (50, 200, 1000)
N_DRAWS = 5


class Sample(NamedTuple):
    texts: np.ndarray
    gold: np.ndarray  # bool (texts, the first columns of EKMAN)

    def to_frame(self) -> pd.DataFrame:
        tags = [";".join(np.array(EKMAN[: len(row)])[row]) or "neutral" for row in self.gold]
        return pd.DataFrame({"text": self.texts, "label": tags})

    def draw_rows(self, count: int, seed: int) -> Sample:
        rows = np.random.default_rng(seed).choice(len(self.texts), count, replace=False)
        return Sample(self.texts[rows], self.gold[rows])


def _load_samples(data: Data, split: str) -> dict[str, list[Sample]]:
    """Return each corpus's pool of labels and its held-out texts. A negative airline tweet counts as anger."""

    def load_empathetic(part: str) -> tuple[list[str], list[list[str]]]:
        pairs = [(text, mood) for text, mood in zip(*data.load_empathetic(part), strict=True) if mood in EKMAN_OF_MOOD]
        return [text for text, _ in pairs], [[EKMAN_OF_MOOD[mood]] for _, mood in pairs]

    tagged = {
        "GoEmotions": map(data.load_goemotions, ("train", split)),
        "Empathetic": map(load_empathetic, ("train" if split == "test" else "fit", split)),
    }
    samples = {
        name: [Sample(np.array(texts, object), make_indicators(tags)) for texts, tags in parts]
        for name, parts in tagged.items()
    }
    tweets = pd.read_csv(data.directory / "airline/tweets.csv.gz").sample(frac=1, random_state=0)
    parts = tweets[:5000], tweets[9000:] if split == "test" else tweets[5000:9000]
    return samples | {
        "Airline": [
            Sample(part.text.to_numpy(object), (part[["sentiment"]] == "negative").to_numpy()) for part in parts
        ]
    }


def _evaluate_pipeline(nlp: Language, sample: Sample, emotions: list[str]) -> tuple[float, float]:
    """Return the macro AUC over all the labelled emotions, and the macro F1 over `emotions`."""
    pipe, columns = nlp.get_pipe("moodlex_ealda"), [EKMAN.index(emotion) for emotion in emotions]
    summaries = pipe.text_scorer.score_scan(pipe.encoder.scan_texts(sample.texts)).summaries[:, THETA:]
    theta, is_present = np.hsplit(np.nan_to_num(summaries, nan=1 / len(EKMAN)), 2)
    f1 = np.mean([f1_score(sample.gold[:, k], is_present[:, k] > 0) for k in columns])
    return compute_macro_auc(sample.gold, theta[:, : sample.gold.shape[1]]), 100 * float(f1)


def _evaluate_tfidf(labelled: Sample, held_out: Sample) -> float:
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    features, held_out_features = vectorizer.fit_transform(labelled.texts), vectorizer.transform(held_out.texts)
    scores = [
        LogisticRegression(alpha=1 / 3).fit(features, column).decision_function(held_out_features)
        for column in labelled.gold.T
    ]
    return compute_macro_auc(held_out.gold, np.column_stack(scores))


def measure_tuning(data: Data, split: str) -> Table:
    """Held-out macro AUC over five draws of the labels, and how often the F1 interval covers the held-out F1."""
    table, nlp = {}, build_pipeline("moodlex_ealda")
    for name, (pool, held_out) in _load_samples(data, split).items():
        untuned_auc = _evaluate_pipeline(nlp, held_out, EKMAN[:1])[0]
        for label_count in LABEL_COUNTS:
            draws = pd.DataFrame(
                _evaluate_draw(nlp, pool.draw_rows(label_count, seed), held_out) for seed in range(N_DRAWS)
            )
            table[f"{name}, {label_count:,}"] = {
                "Untuned": untuned_auc,
                "`validate`": draws.tuned.mean(),
                "Worst change": round(draws.tuned.min() - untuned_auc, 2),
                "`fit(labels=)`": draws.fit.mean() if "fit" in draws else "",
                "Its worst change": round(draws.fit.min() - untuned_auc, 2) if "fit" in draws else "",
                "TF-IDF": draws.tfidf.mean() if "tfidf" in draws else "",
                "F1 in interval": f"{draws.is_covered.sum()} of {draws.is_covered.count()}",
            }
    return table


def _evaluate_draw(nlp: Language, labelled: Sample, held_out: Sample) -> dict[str, float]:
    frame, row = labelled.to_frame(), {}
    if labelled.gold.shape[1] == len(EKMAN):  # a fit would reduce the lexicon to the tagged emotions
        row["fit"] = _evaluate_pipeline(fit_pipeline(frame.text, labels=frame.label), held_out, EKMAN)[0]
    if len(frame) == max(LABEL_COUNTS):
        row["tfidf"] = _evaluate_tfidf(labelled, held_out)
    try:
        result = validate(frame, nlp, label="label")
    except MoodlexError:  # too few positive labels
        return row
    row["tuned"], f1 = _evaluate_pipeline(result.nlp, held_out, list(result.metrics.emotion.unique()))
    summary = result.summary.set_index("system").loc["tuned"]
    return row | {"is_covered": summary.f1_low <= f1 / 100 <= summary.f1_high}


def measure_time(data: Data, split: str) -> Table:
    """Seconds for each command on 1,000 labelled texts: the best of three runs."""
    table = {}
    for name, (pool, _) in list(_load_samples(data, split).items())[:2]:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "gold.csv"
            pool.draw_rows(1000, 0).to_frame().to_csv(path, index=False)
            seconds = {
                command: min(
                    run_command(command, path, path.with_name(command), "--label=label")["seconds"] for _ in range(3)
                )
                for command in ("train", "validate")
            }
        table[name] = seconds | {"Ratio": seconds["validate"] / seconds["train"]}
    return table


if __name__ == "__main__":
    warnings.simplefilter("ignore", MoodlexWarning)  # small samples lack the rare emotions
    logging.disable(logging.WARNING)
    main(measure_tuning, measure_time, splits=True)
