"""The public corpora, from the directory that `unpack.py` lays out."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from spacy_moodlex.io.corpus import open_corpus

EKMAN = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
SEMEVAL_THRESHOLD = 50
# The moods of Empathetic Dialogues that clearly belong to one of Ekman's emotions.
EKMAN_OF_MOOD = {
    mood: emotion
    for emotion, moods in {
        "anger": "angry annoyed furious",
        "disgust": "disgusted",
        "fear": "afraid anxious apprehensive terrified",
        "joy": "content excited grateful joyful proud",
        "sadness": "devastated disappointed lonely sad",
        "surprise": "surprised",
    }.items()
    for mood in moods.split()
}
_EMPATHETIC_DEV = 4000  # the first rows of its train split


class Task(NamedTuple):
    train: list[str]  # what a fit may read
    test: list[str]
    gold: np.ndarray  # bool (test texts, EKMAN)


def make_indicators(tags: list[list[str]], names: list[str] = EKMAN) -> np.ndarray:
    return np.array([[name in text_tags for name in names] for text_tags in tags])


@dataclass(frozen=True)
class Data:
    directory: Path

    def load_goemotions(self, split: str, ekman: bool = True) -> tuple[list[str], list[list[str]]]:
        """Comments and their tags: Ekman's emotions by the authors' mapping, or their text_tags 27 and "neutral"."""
        goemotions_directory = self.directory / "goemotions"
        names = (goemotions_directory / "emotions.txt").read_text().split()
        groups = (
            json.loads((goemotions_directory / "ekman_mapping.json").read_text())
            if ekman
            else {name: [name] for name in names}
        )
        table = pd.read_table(
            goemotions_directory / f"{split}.tsv", header=None, quoting=csv.QUOTE_NONE, dtype=str, na_filter=False
        )
        fine = [{names[int(number)] for number in cell.split(",")} for cell in table[1]]
        return list(table[0]), [[group for group in groups if text_tags & set(groups[group])] for text_tags in fine]

    def load_empathetic(self, split: str) -> tuple[list[str], list[str]]:
        """Situations and their moods. "dev" and "fit" are the two parts of "train"."""
        table = pd.read_csv(
            self.directory / f"empathetic/{'test' if split == 'test' else 'train'}.csv", na_filter=False
        )
        rows = {"dev": slice(_EMPATHETIC_DEV), "fit": slice(_EMPATHETIC_DEV, None)}.get(split, slice(None))
        return list(table.text[rows]), list(table.mood[rows])

    def load_semeval(self, split: str) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Headlines, their emotion scores and their valence. "dev" is the task's trial set."""
        stem = f"{self.directory}/semeval2007/affectivetext_{'test' if split == 'test' else 'trial'}"
        texts = [text for batch in open_corpus(f"{stem}.xml").iter_batches() for text in batch["text"].to_pylist()]
        return texts, np.loadtxt(f"{stem}.emotions.gold")[:, 1:], np.loadtxt(f"{stem}.valence.gold")[:, 1]

    def load_emobank(self, split: str) -> pd.DataFrame:
        """ "dev" is its train split, and "test" the other two."""
        table = pd.read_csv(self.directory / "emobank/emobank.csv", na_filter=False)
        return table[(table.split != "train") == (split == "test")]

    def load_warriner(self) -> pd.DataFrame:
        return pd.read_csv(
            self.directory / "warriner/BRM-emot-submit.csv", na_filter=False, index_col="Word", low_memory=False
        )

    def load_emotion_tasks(self, split: str) -> dict[str, Task]:
        headlines, scores, _ = self.load_semeval(split)
        comments, tags = self.load_goemotions(split)
        clear = [pair for pair in zip(*self.load_empathetic(split), strict=True) if pair[1] in EKMAN_OF_MOOD]
        return {
            "SemEval-2007": Task(
                self.load_semeval("dev")[0] + self.load_semeval("test")[0], headlines, scores >= SEMEVAL_THRESHOLD
            ),
            "GoEmotions": Task(self.load_goemotions("train")[0], comments, make_indicators(tags)),
            "Empathetic": Task(
                self.load_empathetic("train")[0],
                [text for text, _ in clear],
                make_indicators([[EKMAN_OF_MOOD[mood]] for _, mood in clear]),
            ),
        }

    def load_rating_tasks(self, split: str) -> dict[str, tuple[list[str], dict[str, np.ndarray]]]:
        """Texts, and people's ratings of them by dimension. The essays' "dev" is their train split."""
        headlines, _, valence = self.load_semeval(split)
        sentences, essays = self.load_emobank(split), pd.read_csv(self.directory / "essays/essays.csv.gz")
        essays = essays[(essays.split == "train") == (split == "dev")]
        return {
            "EmoBank": (list(sentences.text), {"valence": sentences.V.to_numpy(), "arousal": sentences.A.to_numpy()}),
            "SemEval-2007": (headlines, {"valence": valence}),
            "Essays": (list(essays.text), {name: essays[name].to_numpy() for name in ("valence", "arousal")}),
        }

    def load_posts(self) -> list[str]:
        """Real short texts to time."""
        return self.load_goemotions("train")[0] + self.load_empathetic("train")[0]
