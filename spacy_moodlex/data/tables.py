"""The file format of a language's bundled word tables. CREDITS.md names their sources."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

# A value is stored in one byte: 0 to STEPS spans its range, and MISSING stands for NaN.
STEPS = 254
MISSING = 255


class Tables(NamedTuple):
    words: list[str]  # single words, most frequent first, then emoji and phrases
    norms: np.ndarray  # float32 (words, 3): valence, arousal and dominance on 1-9; NaN rows where unrated
    emotions: tuple[str, ...]
    probabilities: np.ndarray  # float32 (words, emotions): P(emotion | word); NaN rows where the word is no entry
    alpha: np.ndarray  # float32 (emotions,): the pseudo-counts that smooth a text's distribution
    thresholds: np.ndarray  # float32 (emotions,): the share of a text above which an emotion is present
    protected: np.ndarray  # bool (words,): names and identity words, which carry no affect
    vectors: np.ndarray  # int8 (N, dimensions): reduced word vectors of the first N words


def read_tables(path: Path) -> Tables:
    """Read a tables file. The arrays are read-only, because callers share them."""
    with np.load(path) as stored:
        tables = Tables(
            words=stored["words"].tobytes().decode().split("\n"),
            norms=1 + 8 * _dequantize_bytes(stored["norms"]),
            emotions=tuple(stored["emotions"].tolist()),
            probabilities=_dequantize_bytes(stored["probabilities"]) ** 2,
            alpha=stored["alpha"],
            thresholds=stored["thresholds"],
            protected=stored["protected"],
            vectors=stored["vectors"],
        )
    for field in tables:
        if isinstance(field, np.ndarray):
            field.flags.writeable = False
    return tables


def write_tables(tables: Tables, path: Path) -> None:
    """Write the tables uncompressed, which loads fastest."""
    np.savez(
        path,
        words=np.frombuffer("\n".join(tables.words).encode(), np.uint8),
        norms=_quantize_fractions((tables.norms - 1) / 8),
        emotions=np.array(tables.emotions),
        # The square root spends the byte on small probabilities, which most are. Rounding down keeps sums under 1.
        probabilities=_quantize_fractions(np.floor(np.sqrt(tables.probabilities) * STEPS) / STEPS),
        alpha=tables.alpha.astype(np.float32),
        thresholds=tables.thresholds.astype(np.float32),
        protected=tables.protected,
        vectors=tables.vectors,
    )


def _quantize_fractions(fractions: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.rint(fractions.clip(0, 1) * STEPS), nan=MISSING).astype(np.uint8)


def _dequantize_bytes(stored: np.ndarray) -> np.ndarray:
    return np.where(stored == MISSING, np.float32("nan"), stored / np.float32(STEPS))
