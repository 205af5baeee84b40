"""The output of prepare.py as tensors, and operations on texts of varying length."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

UNKNOWN, PAUSE, END = range(3)
KNOWN, HAS_RATINGS, HAS_EMOTIONS = 1, 2, 4  # as in spacy_moodlex.context.vocabulary, which training does not import
N_EMOTIONS = 6
OUTRAGE_MIX = 0.22
NEUTRAL_WEIGHT = 0.25  # likewise spacy_moodlex.context.network


def expand_ranges(starts: Tensor, lengths: Tensor) -> Tensor:
    """Concatenate `range(start, start + length)` for each pair."""
    shifts = (starts - (lengths.cumsum(0) - lengths)).repeat_interleave(lengths)
    return shifts + torch.arange(len(shifts))


@dataclass
class Texts:
    """Texts as word ids. Each sentence ends with END."""

    tokens: Tensor
    negated: Tensor  # for each token, whether the cue rules negate it
    lengths: Tensor
    sources: Tensor  # for each text
    labels: Tensor  # for each text: the emotions' probabilities, valence and arousal, or NaN

    @cached_property
    def starts(self) -> Tensor:
        return self.lengths.cumsum(0) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def text_indices(self) -> Tensor:
        return torch.repeat_interleave(self.lengths)

    def select_texts(self, indices: Tensor) -> Self:
        return replace(self, sources=self.sources[indices], labels=self.labels[indices]).select_ranges(
            self.starts[indices], self.lengths[indices]
        )

    def select_ranges(self, starts: Tensor, lengths: Tensor) -> Self:
        positions = expand_ranges(starts, lengths)
        return replace(self, tokens=self.tokens[positions], negated=self.negated[positions], lengths=lengths)

    @classmethod
    def concatenate_parts(cls, parts: Sequence[Self]) -> Self:
        names = ("tokens", "negated", "lengths", "sources", "labels")
        return cls(*(torch.cat([getattr(part, name) for part in parts]) for name in names))


class Dataset:
    """`kinds`, `rows` and the other word arrays have a row for each of `words`."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            header = json.loads(stored["header"].tobytes())
            arrays = {key: torch.tensor(stored[key]) for key in stored if key != "header"}
        self.words, self.source_names = header["words"], header["sources"]
        self.kinds, self.is_content, self.rows = arrays["kinds"].long(), arrays["is_content"], arrays["rows"]
        self.protected, self.alpha = arrays["protected"], arrays["alpha"]
        self.modifier_strengths = arrays["modifier_strengths"]
        self.is_segmenting = arrays["is_segmenting"]
        self.aliases = arrays["alias_shifts"].long() + torch.arange(len(self.kinds))
        bounds = [*header["starts"].values(), len(self.kinds)]
        self.language_ids = {code: torch.arange(bounds[i], bounds[i + 1]) for i, code in enumerate(header["starts"])}
        self.text_languages = arrays["text_languages"].long()
        self.texts = Texts(
            arrays["tokens"].long(),
            arrays["negated"].char(),
            arrays["lengths"].long(),
            arrays["text_sources"].long(),
            arrays["labels"],
        )

    def compute_text_weights(self, weights: dict[str, float]) -> Tensor:
        """Return each text's weight, by the start of its source's name. Evaluation texts and empty ones have none."""
        by_source = [
            next((w for prefix, w in weights.items() if name.startswith(prefix)), 0.0) for name in self.source_names
        ]
        return torch.tensor(by_source)[self.texts.sources] * (self.texts.lengths > 0)

    def find_evaluation_sets(self, split: str) -> dict[str, Tensor]:
        return {
            name: torch.where((self.texts.sources == index) & (self.texts.lengths > 0))[0]
            for index, name in enumerate(self.source_names)
            if name.startswith(f"{split}/")
        }

    def evaluate_predictions(self, split: str, predict: Callable[[Texts], tuple[Tensor, Tensor]]) -> dict[str, float]:
        """Return macro AUC and Pearson's r. `predict` gives the emotions' shares, and valence and arousal."""
        metrics = {}
        for name, indices in self.find_evaluation_sets(split).items():
            theta, ratings = (values.numpy() for values in predict(self.texts.select_texts(indices)))
            gold = self.texts.labels[indices].numpy()
            if (present := np.nansum(gold[:, :N_EMOTIONS], axis=0) > 0).any():
                metrics[name] = 100 * roc_auc_score(gold[:, :N_EMOTIONS][:, present], theta[:, present])
            for column, dimension in enumerate(("valence", "arousal")):
                if not np.isnan(gold[0, N_EMOTIONS + column]):
                    metrics[f"{name}/{dimension}"] = np.corrcoef(gold[:, N_EMOTIONS + column], ratings[:, column])[0, 1]
        return {name: round(float(value), 3) for name, value in metrics.items()}


def convert_rows_to_evidence(probabilities: Tensor) -> Tensor:
    """Append the evidence for "no emotion" to a lexicon's rows."""
    return torch.cat([probabilities, NEUTRAL_WEIGHT * (1 - probabilities.sum(-1, keepdim=True)).clamp(min=0)], -1)


def mix_outrage(rows: Tensor) -> Tensor:
    """Move the first two columns, anger and disgust, towards each other. A single label often stands for both."""
    return torch.cat([rows[:, :2].lerp(rows[:, :2].flip(1), OUTRAGE_MIX), rows[:, 2:]], -1)


def compute_theta(evidence: Tensor, alpha: Tensor) -> Tensor:
    """Apply equation 6, with a prior that grows with the evidence for "no emotion"."""
    counts = evidence[:, :N_EMOTIONS] + alpha * evidence[:, N_EMOTIONS:]
    return counts / counts.sum(-1, keepdim=True)
