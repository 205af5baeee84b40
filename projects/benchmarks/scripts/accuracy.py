"""Accuracy on public corpora, beside peers and trivial baselines."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pandas as pd
import Stemmer
from common import Table, build_pipeline, compute_distributions, compute_macro_auc, fit_pipeline, main
from corpora import EKMAN, SEMEVAL_THRESHOLD, Data, Task, make_indicators
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, f1_score
from sklearn.pipeline import make_pipeline
from spacy.language import Language
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from spacy_moodlex.data import load_json
from spacy_moodlex.moods.simulation import PATTERNS, simulate

PAPER_F1 = [16.65, 10.52, 26.21, 25.57, 36.85, 20.17]  # Yang et al. 2014, table 2
_RANDOM_LEXICONS = 20

SYSTEMS: dict[str, Callable[[list[str]], Language]] = {
    'preset="paper"': lambda texts: fit_pipeline(texts, "paper"),
    "Seeds only": lambda texts: fit_pipeline(texts, general_prior=False),
    "General lexicon, cue rules": lambda texts: build_rule_pipeline("moodlex_ealda"),
    "General lexicon": lambda texts: build_pipeline("moodlex_ealda"),
    "Adapted": fit_pipeline,
}


def build_rule_pipeline(factory: str) -> Language:
    """Build a pipeline that scores by the bundled cues, without the context model."""
    nlp = build_pipeline(factory)
    nlp.get_pipe(factory).load_cues(load_json("en", "cues"))
    return nlp


def compute_correlation(predicted: Iterable[float], gold: Iterable[float]) -> float:
    """Pearson's r. A text without evidence gets the mean prediction."""
    series = pd.Series(list(predicted), dtype=float)
    return series.fillna(series.mean()).corr(pd.Series(list(gold)))


def predict_emolex(texts: list[str]) -> np.ndarray:
    """Add-half smoothed counts of NRC EmoLex's words, matched by form or else by stem."""
    stem = Stemmer.Stemmer("en").stemWord
    by_form = json.loads(files("nrclex").joinpath("data/nrc_en.json").read_bytes())
    by_stem: dict[str, list[str]] = {}
    for word, tags in by_form.items():
        by_stem.setdefault(stem(word), tags)
    hits = [[by_form.get(w) or by_stem.get(stem(w), []) for w in re.findall("[a-z]+", text.lower())] for text in texts]
    counts = np.array([make_indicators([[], *items]).sum(axis=0) + 0.5 for items in hits])
    return counts / counts.sum(axis=1, keepdims=True)


def measure_emotions(data: Data, split: str) -> Table:
    """Emotions: macro AUC, with no fit seeing a label; and mean r with SemEval's scores, without disgust."""
    tasks, graded = data.load_emotion_tasks(split), data.load_semeval(split)[1]

    def make_row(score: Callable[[Task], np.ndarray]) -> dict[str, float]:
        scores = {name: score(task) for name, task in tasks.items()}
        aucs = {name: compute_macro_auc(task.gold, scores[name]) for name, task in tasks.items()}
        rs = [
            compute_correlation(scores["SemEval-2007"][:, k], graded[:, k])
            for k in range(len(EKMAN))
            if EKMAN[k] != "disgust"
        ]
        return aucs | {"Mean": np.mean(list(aucs.values())), "Headline r": np.mean(rs)}

    table = {
        "Random scores": make_row(lambda task: np.random.default_rng(0).random(task.gold.shape)),
        "NRC EmoLex": make_row(lambda task: predict_emolex(task.test)),
    }
    for name, make in SYSTEMS.items():
        table[name] = make_row(lambda task, make=make: compute_distributions(make(task.train), task.test))
    return table


def measure_semeval_f1(data: Data, split: str) -> Table:
    """SemEval-2007: F1 of `emotion_labels` at the task's threshold of 50, and its macro mean at a threshold of 30."""
    task, graded = data.load_emotion_tasks(split)["SemEval-2007"], data.load_semeval(split)[1]

    def predict_labels(nlp: Language) -> np.ndarray:
        return make_indicators([doc._.emotion_labels for doc in nlp.pipe(task.test)])

    def make_row(*runs: np.ndarray) -> dict[str, float]:
        strict, loose = (
            100
            * np.mean(
                [f1_score(graded >= least, predicted, average=None, zero_division=0) for predicted in runs], axis=0
            )
            for least in (SEMEVAL_THRESHOLD, 30)
        )
        return dict(zip(EKMAN, strict, strict=True)) | {"Macro": strict.mean(), "Macro at 30": loose.mean()}

    systems = {name: make(task.train) for name, make in SYSTEMS.items()}
    predicted = {name: predict_labels(nlp) for name, nlp in systems.items()}
    paper = systems['preset="paper"']
    pipe, rng, shuffled = paper.get_pipe("moodlex_ealda"), np.random.default_rng(0), []
    for _ in range(_RANDOM_LEXICONS):
        one_each = np.eye(len(EKMAN))[rng.integers(len(EKMAN), size=len(pipe.lexicon.words))]
        pipe.lexicon = replace(pipe.lexicon, probabilities=one_each)
        shuffled.append(predict_labels(paper))
    return {
        "Yang et al. 2014, as printed": dict(zip(EKMAN, PAPER_F1, strict=True)) | {"Macro": np.mean(PAPER_F1)},
        "Always yes": make_row(np.ones_like(task.gold)),
        "A random lexicon, count rule": make_row(*shuffled),
        **{name: make_row(items) for name, items in predicted.items()},
    }


def measure_ratings(data: Data, split: str) -> Table:
    """Valence and arousal: r with people's ratings of texts, and of Warriner's words."""
    emobank, (headlines, _, valence), words = data.load_emobank(split), data.load_semeval(split), data.load_warriner()
    essays, essay_ratings = data.load_rating_tasks(split)["Essays"]
    columns = {
        "EmoBank valence": (list(emobank.text), "valence", emobank.V),
        "SemEval valence": (headlines, "valence", valence),
        "EmoBank arousal": (list(emobank.text), "arousal", emobank.A),
        **{f"Essays {name}": (essays, name, gold) for name, gold in essay_ratings.items()},
        "Word valence": (list(words.index), "valence", words["V.Mean.Sum"]),
        "Word arousal": (list(words.index), "arousal", words["A.Mean.Sum"]),
    }

    def make_row(nlp: Language, n_columns: int) -> dict[str, float]:
        chosen = list(columns.items())[:n_columns]
        return {
            name: compute_correlation((doc._.get(scale) for doc in nlp.pipe(texts)), gold)
            for name, (texts, scale, gold) in chosen
        }

    def build_warriner_pipeline(preset: str) -> Language:
        nlp = build_pipeline("moodlex_anew", preset=preset)
        nlp.get_pipe("moodlex_anew").load_norms(data.directory / "warriner/BRM-emot-submit.csv")
        return nlp

    vader = SentimentIntensityAnalyzer().polarity_scores
    return {
        "Exclamation marks alone": {
            "EmoBank arousal": compute_correlation(("!" in text for text in emobank.text), emobank.A)
        },
        "VADER": {
            name: compute_correlation((vader(text)["compound"] for text in texts), gold)
            for name, (texts, scale, gold) in columns.items()
            if scale == "valence"
        },
        'Warriner\'s norms, preset="paper"': make_row(build_warriner_pipeline("paper"), 5),
        "Warriner's norms": make_row(build_warriner_pipeline("default"), 5),
        "Bundled norms, cue rules": make_row(build_rule_pipeline("moodlex_anew"), 7),
        "Bundled norms": make_row(build_pipeline("moodlex_anew"), 7),
    }


def _fit_patterns(nlp: Language, texts: list[str], moods: list[str]) -> pd.Series:
    patterns = nlp.get_pipe("moodlex_moods").fit(texts, moods).patterns
    return pd.Series({mood: pattern["exemplar"] for pattern in patterns for mood in pattern["moods"]}).sort_index()


def measure_moods(data: Data, split: str) -> Table:
    """Moods on Empathetic; and the recovery of 16 patterns planted in 200,000 simulated posts."""
    texts, tags = data.load_empathetic("train" if split == "test" else "fit")
    test_texts, test_tags = data.load_empathetic(split)
    valence = data.load_warriner()["V.Mean.Sum"].reindex(sorted(set(tags))).dropna()
    simulated = [[item for block in part for item in block] for part in zip(*simulate(200_000), strict=True)]
    planted = pd.Series({mood: exemplar for exemplar, items in PATTERNS.items() for mood in items}).sort_index()

    def make_row(nlp: Language) -> dict[str, float]:
        recovered = adjusted_rand_score(planted, _fit_patterns(nlp, *simulated))
        halves = [_fit_patterns(nlp, texts[start::2], tags[start::2]) for start in (0, 1)]
        patterns = _fit_patterns(nlp, texts, tags)
        return {
            "Patterns": patterns.nunique(),
            "Valence explained": valence.groupby(patterns).transform("mean").var() / valence.var(),
            "Split-half ARI": adjusted_rand_score(*halves),
            "Accuracy": 100 * np.mean([doc._.mood for doc in nlp.pipe(test_texts)] == np.array(test_tags)),
            "Planted ARI": recovered,
        }

    paper = build_pipeline("moodlex_anew", "moodlex_moods", preset="paper")
    paper.get_pipe("moodlex_anew").load_norms(data.directory / "warriner/BRM-emot-submit.csv")
    tfidf = make_pipeline(TfidfVectorizer(sublinear_tf=True, min_df=2), LogisticRegression(alpha=1 / 3, max_iter=200))
    return {
        "The commonest mood": {"Accuracy": 100 * test_tags.count(max(set(tags), key=tags.count)) / len(test_tags)},
        "TF-IDF logistic regression": {"Accuracy": 100 * tfidf.fit(texts, tags).score(test_texts, test_tags)},
        'preset="paper", Warriner\'s words': make_row(paper),
        "Default": make_row(build_pipeline("moodlex_moods")),
    }


if __name__ == "__main__":
    main(measure_emotions, measure_semeval_f1, measure_ratings, measure_moods, splits=True)
