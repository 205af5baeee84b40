"""Readers of the training data and of the word lists in spacy-lookups-data."""

import csv
import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import spacy_lookups_data
import srsly

from spacy_moodlex.text.encoder import load_bundled_encoder

EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
LABELS = Path(__file__).parent.parent / "labels"
ENCODER = load_bundled_encoder("en")
PRONOUNS = {"me": ("me", "you", "him", "her", "us", "them"), "my": ("my", "your", "his", "her", "our", "their")}

Ratings = dict[str, np.ndarray]


@cache
def load_lookup(name: str) -> Any:
    return srsly.read_gzip_json(f"{spacy_lookups_data.en[name]}.gz")


@cache
def load_inflections() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for form, lemma in load_lookup("lemma_lookup").items():
        forms[lemma].append(form)
    return dict(forms)


def read_word_lists(name: str) -> dict[str, list[str]]:
    return {kind: words.split() for kind, words in srsly.read_yaml(LABELS / name).items()}


def expand_variants(entry: str) -> list[str]:
    """List the spellings of a labelled entry. After a star, the first word is inflected and "me" and "my" vary."""
    first, *rest = entry.split("_") if len(entry) > 3 else [entry]  # an emoticon keeps its underscore
    phrases = [[first, *rest]]
    if first.startswith("*"):
        verbs = [first[1:], *load_inflections().get(first[1:], ())]
        phrases = [
            [verb, *(PRONOUNS[word][person] if word in PRONOUNS else word for word in rest)]
            for verb in verbs
            for person in range(len(PRONOUNS["me"]))
        ]
    spellings = [" ".join(phrase) for phrase in phrases]
    return [
        ENCODER.normalize_entry(form) for spelling in spellings for form in (spelling, spelling.replace("n't", "nt"))
    ]


def read_model_labels() -> Ratings:
    """Read valence, arousal and the probability of each emotion. An entry in several rows gets their mean."""
    rows = defaultdict(list)
    for path in sorted(LABELS.glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines()[2:]:
            *numbers, entries = line.split("\t")
            values = np.array(numbers, float) / [1, 1, *[100] * len(EMOTIONS)]
            for entry in dict.fromkeys(form for item in entries.split() for form in expand_variants(item) if form):
                rows[entry].append(values)
    return _average_rows(rows)


def read_glasgow(path: Path) -> Ratings:
    """Read valence, arousal and dominance. The rows for single senses, such as "bank (river)", are skipped."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[2:]
    return {row[0].lower(): np.array([row[5], row[2], row[8]], float) for row in rows if "(" not in row[0]}


def read_wordnet_affect(directory: Path) -> Ratings:
    """Read each word's share in the list of each emotion."""
    rows = defaultdict(list)
    for emotion, share in zip(EMOTIONS, np.eye(len(EMOTIONS)), strict=True):
        for line in (directory / f"{emotion}.txt").read_text(encoding="utf-8").splitlines():
            for word in line.split()[1:]:
                rows[word].append(share)
    return _average_rows(rows)


def read_goemotions(directory: Path, split: str) -> tuple[list[str], np.ndarray]:
    """Read the comments without their mask tokens, and an indicator matrix of Ekman's emotions."""
    names = (directory / "emotions.txt").read_text(encoding="utf-8").split()
    groups = json.loads((directory / "ekman_mapping.json").read_text(encoding="utf-8"))
    texts, gold = [], []
    for line in (directory / f"{split}.tsv").read_text(encoding="utf-8").rstrip("\n").split("\n"):
        text, labels, _ = line.split("\t")
        label_names = {names[int(label)] for label in labels.split(",")}
        texts.append(text.replace("[NAME]", "").replace("[RELIGION]", ""))
        gold.append([bool(label_names.intersection(groups[emotion])) for emotion in EMOTIONS])
    return texts, np.array(gold)


def _average_rows(rows: dict[str, list[np.ndarray]]) -> Ratings:
    return {word: np.mean(values, axis=0) for word, values in rows.items()}
