"""What a fit learns from a corpus: hidden words, agreement between random seeds, tags, and other emotions."""

import logging
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
from common import Table, build_pipeline, compute_distributions, compute_macro_auc, fit_pipeline, main
from corpora import EKMAN, Data, make_indicators
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from spacy.language import Language

from spacy_moodlex.ealda import fit_lexicon
from spacy_moodlex.ealda.diagnostics import compute_jaccard_index
from spacy_moodlex.pipeline.lexicon_trainer import LexiconTrainer

Tagged = tuple[list[str], list[list[str]]]

STRONG, COMMON, FOLDS = 0.5, 20, 5  # a hidden word has one emotion at this probability, and so many occurrences
OTHER_SEEDS = {  # each name is one of Empathetic's moods
    "ashamed": ["ashamed", "shame", "embarrassed"],
    "grateful": ["grateful", "thankful", "blessed"],
    "hopeful": ["hopeful", "hope", "optimistic"],
    "jealous": ["jealous", "envious", "envy"],
    "lonely": ["lonely", "alone", "isolated"],
    "nostalgic": ["nostalgic", "reminiscing", "memories"],
    "proud": ["proud", "pride", "accomplished"],
    "trusting": ["trust", "trusting", "rely"],
}


def _load_corpora(data: Data, split: str) -> dict[str, list[Tagged]]:
    """The posts to fit on, and the posts to score."""
    situations = map(data.load_empathetic, ("train" if split == "test" else "fit", split))
    return {
        "GoEmotions": [data.load_goemotions("train"), data.load_goemotions(split)],
        "Empathetic": [(texts, [[mood] for mood in moods]) for texts, moods in situations],
    }


def _evaluate_pipeline(nlp: Language, texts: list[str], tags: list[list[str]]) -> dict[str, float]:
    emotions = list(nlp.get_pipe("moodlex_ealda").labels)
    gold = make_indicators(tags, emotions)
    predicted = make_indicators([doc._.emotion_labels or [] for doc in nlp.pipe(texts)], emotions)
    return {
        "AUC": compute_macro_auc(gold, compute_distributions(nlp, texts, emotions)),
        "Macro-F1": 100 * f1_score(gold, predicted, average="macro"),
    }


def measure_recovery(data: Data, split: str) -> Table:
    """Strongly emotional words whose top emotion comes back when their prior is hidden, a fifth at a time (%)."""
    pipe, table = build_pipeline("moodlex_ealda").get_pipe("moodlex_ealda"), {}
    general, ignored = pipe.lexicon, pipe.encoder.function_words
    trainer = LexiconTrainer(pipe, None, True, {})
    rows = np.nan_to_num(general.probabilities)
    for name, ((texts, _), _) in _load_corpora(data, split).items():
        posts = trainer.make_block_encoder()(texts)
        counts = dict(zip(posts.words, np.bincount(posts.tokens), strict=True))
        common = [counts.get(word, 0) >= COMMON and word not in ignored for word in general.words]
        strong = np.flatnonzero((rows.max(axis=1) >= STRONG) & common)
        truth, predicted = rows[strong].argmax(axis=1), np.empty(len(strong), int)
        for fold in range(FOLDS):
            hidden, probabilities = strong[fold::FOLDS], general.probabilities.copy()
            probabilities[hidden] = 0
            prior = replace(general, probabilities=probabilities)
            lexicon = fit_lexicon(
                posts, replace(trainer.resources, general_lexicon=prior, protected_words=(), lemmatize=str)
            )
            predicted[fold::FOLDS] = lexicon.probabilities[hidden].argmax(
                axis=1
            )  # the general words keep their indices
        table[name] = {
            "Words": len(strong),
            "Recovered": 100 * np.mean(predicted == truth),
            "Always the commonest emotion": 100 * np.bincount(truth).max() / len(truth),
            "Recovered, mean over emotions": 100 * np.mean([np.mean(predicted[truth == k] == k) for k in set(truth)]),
        }
    return table


def measure_stability(data: Data, split: str) -> Table:
    """The Jaccard index of each emotion's top 50 words between three random seeds."""
    table = {}
    for name, ((texts, _), _) in _load_corpora(data, split).items():
        for system, general_prior in (("adapted", True), ("seeds only", False)):
            fits = (fit_pipeline(texts, general_prior=general_prior, random_state=seed) for seed in range(3))
            tops = [nlp.get_pipe("moodlex_ealda").lexicon.report["top_words"].values() for nlp in fits]
            overlaps = np.mean(
                [list(map(compute_jaccard_index, *pair, strict=True)) for pair in combinations(tops, 2)], axis=0
            )
            table[f"{name}, {system}"] = {"Mean": overlaps.mean(), "Worst emotion": overlaps.min()}
    return table


def measure_labels(data: Data, split: str) -> Table:
    """Tags as the emotions: GoEmotions' six, which also trained the general lexicon, and Empathetic's 32."""
    table = {}
    for name, ((texts, tags), (test_texts, test_tags)) in _load_corpora(data, split).items():
        tenth = [items if i % 10 == 0 else None for i, items in enumerate(tags)]
        for system, options in {
            "all tags": {"labels": tags},
            "all tags, no general prior": {"labels": tags, "general_prior": False},
            "a tenth of the tags, no general prior": {"labels": tenth, "general_prior": False},
        }.items():
            table[f"{name}, {system}"] = _evaluate_pipeline(fit_pipeline(texts, **options), test_texts, test_tags)
        emotions = sorted({tag for items in tags for tag in items})
        tfidf = TfidfVectorizer(min_df=2, sublinear_tf=True)
        peer = make_pipeline(tfidf, OneVsRestClassifier(LogisticRegression(max_iter=200)))
        scores = peer.fit(texts, make_indicators(tags, emotions)).predict_proba(test_texts)
        table[f"{name}, TF-IDF logistic regression"] = {
            "AUC": compute_macro_auc(make_indicators(test_tags, emotions), scores)
        }
    return table


def measure_other_emotions(data: Data, split: str) -> Table:
    """Eight emotions that are not Ekman's, from three seeds each and no tags, on Empathetic's posts of those moods."""
    (texts, _), held_out = _load_corpora(data, split)["Empathetic"]
    chosen = [(text, items) for text, items in zip(*held_out, strict=True) if items[0] in OTHER_SEEDS]
    scored = [text for text, _ in chosen], [items for _, items in chosen]
    seed_words = [seed for items in OTHER_SEEDS.values() for seed in items]
    return {
        "The seeds as a word list": _evaluate_pipeline(fit_pipeline(seed_words, seeds=OTHER_SEEDS), *scored),
        "Fitted": _evaluate_pipeline(fit_pipeline(texts, seeds=OTHER_SEEDS), *scored),
    }


def measure_false_findings(data: Data, split: str) -> Table:
    """Fits that report a result, of 50 each, on 1,000 posts with shuffled words or random tags."""
    (texts, _), _ = _load_corpora(data, split)["Empathetic"]
    pipe, counts = build_pipeline("moodlex_ealda").get_pipe("moodlex_ealda"), Counter[str]()
    for rng in np.random.default_rng(0).spawn(50):
        sample = rng.choice(np.array(texts, object), 1000, replace=False)
        shuffled = map(" ".join, np.array_split(rng.permutation(" ".join(sample).split()), len(sample)))
        counts["Shuffled words"] += pipe.fit(shuffled, n_chains=1, n_sweeps=1).lexicon.report["adapted"]
        for name, tags in (("Random tags, Ekman's six", EKMAN), ("Random tags, two others", ["red", "blue"])):
            lexicon = pipe.fit(sample, rng.choice(tags, len(sample)).tolist(), n_chains=1, n_sweeps=1).lexicon
            counts[name] += bool(lexicon.report["tag_weights"])
    return {name: {"False findings": count} for name, count in counts.items()}


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # the notices of fits that learn nothing
    main(
        measure_recovery, measure_stability, measure_labels, measure_other_emotions, measure_false_findings, splits=True
    )
