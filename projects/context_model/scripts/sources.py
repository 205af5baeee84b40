"""The training texts, with their labels."""

import json
import re
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

LABEL_DIRECTORY = Path(__file__).parent.parent / "labels"
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
EMOTION_LETTERS = "adfjsu"
HELD_OUT_STEP = 10  # one XED line in this many trains nothing, in any language

# A corpus's labels in the notation of the label files. The remainder is "no emotion".
GOEMOTIONS_PARTIAL = {
    "approval": "j4", "optimism": "j7", "caring": "j6", "desire": "j6", "disapproval": "a5d1", "annoyance": "a8d1",
    "curiosity": "u3", "confusion": "u4", "realization": "u4", "disappointment": "s8a1",
}  # fmt: skip
CROWDFLOWER = {
    "neutral": "n", "worry": "f4s3", "happiness": "j9", "sadness": "s9", "love": "j9", "surprise": "u7", "fun": "j8",
    "relief": "j7", "hate": "a7d2", "empty": "s4", "enthusiasm": "j7", "boredom": "a3s2", "anger": "a9",
}  # fmt: skip
ENISEAR = {"fear": "f9", "shame": "s6d2", "guilt": "s8", "disgust": "d9", "sadness": "s9", "anger": "a9", "joy": "j9"}
XED = {"anticipation": "j2", "trust": "j3", "neutral": "n"} | {
    e: f"{k}9" for e, k in zip(EMOTIONS, EMOTION_LETTERS, strict=True)
}
GOEMOTIONS_CERTAINTY = 0.98


class Source(NamedTuple):
    name: str
    language: str
    texts: list[str]
    labels: np.ndarray  # (texts, 8): each emotion's probability, valence and arousal; NaN where unlabelled


def make_source(
    name: str,
    language: str,
    texts: Iterable[str],
    emotions: object = np.nan,
    valence: object = np.nan,
    arousal: object = np.nan,
) -> Source:
    text_list = list(texts)
    labels = np.empty((len(text_list), len(EMOTIONS) + 2), np.float32)
    labels[:, :-2], labels[:, -2], labels[:, -1] = emotions, valence, arousal
    return Source(name, language, text_list, labels)


def parse_emotions(notation: str) -> np.ndarray:
    """Convert "f8s1", a letter and tenths for each emotion, to probabilities."""
    tenths = dict(re.findall(r"([a-z])(\d+)", notation))
    row = np.array([int(tenths.get(letter, 0)) / 10 for letter in EMOTION_LETTERS])
    return row / max(row.sum(), 1)


def read_label_file(path: Path, name: str) -> Source:
    """Read lines of emotions, valence, arousal and a text."""
    rows = re.findall(r"^(n|(?:[adfjsu]\d+)+) (\d) (\d) (.+)$", path.read_text("utf-8"), re.MULTILINE)
    notations, valence, arousal, texts = zip(*rows, strict=True)
    emotions = list(map(parse_emotions, notations))
    return make_source(name, path.parent.name, texts, emotions, np.array(valence, float), np.array(arousal, float))


def compute_mean_emotions(labels: Iterable[str], notations: Mapping[str, str]) -> np.ndarray:
    return np.mean([parse_emotions(notations[label]) for label in labels], axis=0)


def is_held_out(english_line: str) -> bool:
    """Whether an XED line, with all its translations, is kept for evaluation."""
    return zlib.crc32(re.sub(r"\W", "", english_line.lower()).encode()) % HELD_OUT_STEP == 0


def read_goemotions(directory: Path) -> Source:
    names = (directory / "emotions.txt").read_text("utf-8").split()
    groups = json.loads((directory / "ekman_mapping.json").read_text("utf-8"))
    notations = {name: f"{EMOTION_LETTERS[EMOTIONS.index(e)]}10" for e, group in groups.items() for name in group}
    notations |= GOEMOTIONS_PARTIAL | {"neutral": "n"}
    rows = [line.split("\t") for line in (directory / "train.tsv").read_text("utf-8").rstrip("\n").split("\n")]
    emotions = np.array([compute_mean_emotions((names[int(i)] for i in row[1].split(",")), notations) for row in rows])
    return make_source("goemotions", "en", (row[0] for row in rows), GOEMOTIONS_CERTAINTY * emotions)


def make_xed_source(name: str, language: str, table: pd.DataFrame) -> Source:
    indicators = table[list(XED)].to_numpy(float)
    emotions = indicators @ list(map(parse_emotions, XED.values())) / indicators.sum(axis=1, keepdims=True)
    return make_source(name, language, table.text, emotions)


def read_xed_pairs(data: Path) -> pd.DataFrame:
    """Return each line with its language's code, its English, and whether it is held out."""
    pairs = pd.read_csv(data / "xed/pairs.csv.gz").dropna()
    return pairs.assign(language=pairs.language.str.replace("ze_", "").str[:2], held_out=pairs.english.map(is_held_out))


def read_english_sources(data: Path) -> list[Source]:
    def read_table(path: str) -> pd.DataFrame:
        return pd.read_csv(data / path).dropna(subset="text")

    tweets, events = read_table("crowdflower/tweets.csv.gz"), read_table("enisear/events.csv.gz")
    lines = read_table("xed/annotated.csv.gz").query("language == 'en'")
    hard, rated = read_table("dynasent/sentences.csv.gz"), read_table("vader_ratings/ratings.csv.gz")
    essays = read_table("essays/essays.csv.gz").query("split == 'train'")
    event_texts = events.text.str.replace(r"^I (?:felt|feel)[\w ]{0,12} ?(?:\.{2,}|…) ?(?:because )?", "", regex=True)
    return [
        *(read_label_file(path, f"written_{path.stem}") for path in sorted(LABEL_DIRECTORY.glob("en/*.txt"))),
        read_goemotions(data / "goemotions"),
        make_source("crowdflower", "en", tweets.text, [parse_emotions(CROWDFLOWER[e]) for e in tweets.emotion]),
        make_source("enisear", "en", event_texts, [parse_emotions(ENISEAR[e]) for e in events.emotion]),
        make_xed_source("xed", "en", lines[~lines.text.map(is_held_out)]),
        make_source("dynasent", "en", hard.text, valence=5 + 0.6 * (hard.positive - hard.negative)),
        make_source("vader", "en", rated.text, valence=5 + rated.valence),
        make_source("essays", "en", essays.text, valence=5 + 1.5 * essays.valence, arousal=3 + 1.5 * essays.arousal),
    ]


def read_translated_sources(data: Path, languages: Iterable[str]) -> list[Source]:
    """Return the model-written sentences and the XED lines of languages other than English."""
    pairs = read_xed_pairs(data)
    pairs = pairs[~pairs.text.isin(pairs.text[pairs.held_out])]
    projections = pd.read_csv(data / "xed/projections.csv.gz")
    sources = []
    for language in languages:
        sources.append(read_label_file(LABEL_DIRECTORY / language / "sentences.txt", "written_translated"))
        lines = pairs.text[pairs.language == language].drop_duplicates()
        labelled = projections[(projections.language.str[:2] == language) & projections.text.isin(lines)]
        if len(labelled):
            sources.append(make_xed_source("xed_projected", language, labelled))
            sources.append(make_source("subtitles", language, lines[~lines.isin(labelled.text)]))
    return sources
