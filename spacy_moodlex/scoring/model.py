"""The scorers of a pipeline, applied to batches of texts without spaCy."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from spacy_moodlex.data.loader import list_languages
from spacy_moodlex.scoring.emotions import EmotionScorer
from spacy_moodlex.scoring.moods import MoodScorer
from spacy_moodlex.scoring.ratings import RatingScorer
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.detection import load_detector
from spacy_moodlex.text.encoder import TextEncoder, load_bundled_encoder
from spacy_moodlex.text.passages import Passages, split_passages
from spacy_moodlex.text.scanner import FORM, Scan

type Scorer = RatingScorer | EmotionScorer | MoodScorer


class BatchScores(NamedTuple):
    """The scores of a batch of texts."""

    parts: list[Any]  # for each scorer, the result of its `score_scan`
    units: np.ndarray  # of the scan by `ScoringModel.encoder`, for word counts and sentence boundaries
    offsets: np.ndarray
    is_scored: np.ndarray  # bool; false for a text that has empty scores because of its language
    languages: np.ndarray | None = None  # each text's index in `LanguageDetector.languages`, if they were detected


def is_language_specific(scorer: Scorer) -> bool:
    """Whether a scorer derives from a language's bundled tables, and so must not score texts in another language."""
    if isinstance(scorer, MoodScorer):  # it has no context model; `repairs_layout` is false in format 1
        encoder = scorer.encoder
        return encoder.style == "natural" and encoder.spelling.repairs_layout and encoder.language in list_languages()
    return scorer.context is not None


def find_texts_in_language(texts: TextBatch, language: str) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each text may be in `language`, and its detected language."""
    detector = load_detector()
    languages = detector.detect_languages(texts, language)
    return languages == detector.languages.index(language), languages


def scan_selected(encoder: TextEncoder, texts: TextBatch, is_scored: np.ndarray) -> Scan:
    """Scan texts. Where `is_scored` is false, a text keeps its units, but none of them matches a table's entry."""
    scan = encoder.scan_texts(texts)
    if not all(is_scored.tolist()):  # for one text, much faster than a reduction in numpy
        scan.units[np.repeat(~is_scored, np.diff(scan.offsets)), FORM] = 0
    return scan


class ScoringModel:
    """What `annotate`, `compare` and the other analyses score with. It can be pickled and sent to workers.

    With `checks_language`, a text that is clearly in another language than the scorers' gets empty scores.
    """

    def __init__(self, scorers: Sequence[Scorer], checks_language: bool = False) -> None:
        self.scorers, self.checks_language = scorers, checks_language

    @cached_property
    def encoder(self) -> TextEncoder:
        """The encoder that finds words and sentences. Those of `preset="paper"` skip punctuation and stop words."""
        encoders = [scorer.encoder for scorer in self.scorers]
        natural_encoders = [encoder for encoder in encoders if encoder.style == "natural"]
        return natural_encoders[0] if natural_encoders else load_bundled_encoder(encoders[0].language)

    def score_batch(self, texts: TextBatch) -> BatchScores:
        """Apply every scorer."""
        if not self.checks_language:
            return self.score_selected(texts, np.ones(len(texts), bool))
        is_scored, languages = find_texts_in_language(texts, self.encoder.language)
        return self.score_selected(texts, is_scored)._replace(languages=languages)

    def score_selected(self, texts: TextBatch, is_scored: np.ndarray) -> BatchScores:
        """Score the texts where `is_scored` is true. Scorers that share an encoder share one scan."""
        encoders = {self.encoder, *(scorer.encoder for scorer in self.scorers)}
        scans = {encoder: scan_selected(encoder, texts, is_scored) for encoder in encoders}
        parts = [scorer.score_scan(scans[scorer.encoder]) for scorer in self.scorers]
        return BatchScores(parts, scans[self.encoder].units, scans[self.encoder].offsets, is_scored)

    def score_passages(self, texts: TextBatch, scores: BatchScores, unit: str) -> tuple[Passages, BatchScores]:
        """Split scored texts by `unit`, "sentence" or "paragraph", and return scores with a row for each passage."""
        passages, parts = split_passages(texts, scores.units, scores.offsets, unit), []
        is_scored = scores.is_scored[passages.text_indices]
        languages = None if scores.languages is None else scores.languages[passages.text_indices]
        for scorer, part in zip(self.scorers, scores.parts, strict=True):
            if isinstance(scorer, MoodScorer):
                scan = scan_selected(scorer.encoder, TextBatch.from_texts(passages.strings), is_scored)
                parts.append(scorer.score_scan(scan))
            else:
                offsets = passages.find_unit_offsets(part.units, part.offsets)
                summaries = scorer.aggregator.aggregate_runs(part.values, part.flags, offsets)
                parts.append(part._replace(offsets=offsets, summaries=summaries))
        offsets = passages.find_unit_offsets(scores.units, scores.offsets)
        return passages, BatchScores(parts, scores.units, offsets, is_scored, languages)

    def get_columns(self, scores: BatchScores) -> list[tuple[str, np.ndarray]]:
        """Return the name and the values of each column of `annotate`."""
        return [
            (scorer.prefix + name, values)
            for scorer, part in zip(self.scorers, scores.parts, strict=True)
            for name, values in scorer.get_columns(part).items()
        ]

    def get_entry_word(self, scorer_index: int, entry: int) -> str:
        """Return the word or phrase of a value in `TermScores.entries`."""
        scorer = self.scorers[scorer_index]
        assert not isinstance(scorer, MoodScorer)
        return scorer.words[entry]
