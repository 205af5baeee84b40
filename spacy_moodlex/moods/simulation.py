"""A simulated corpus of short posts, with the 132 moods and 16 patterns of Nguyen (2010, section 4.1) planted in it.

The posts are bags of English words, for tests of scale and recovery. They say nothing of accuracy on real text.
A pattern's theme words are few among a post's words, and the noise is that of real corpora: moods
of very different sizes, wrong tags, mood-specific word frequencies, and subjects that are independent of the patterns.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from spacy_moodlex.data.loader import DEFAULT_LANGUAGE, load_tables

_PLAN = json.loads(Path(__file__).with_name("simulation.json").read_text(encoding="utf-8"))
PATTERNS: dict[str, list[str]] = {pattern["moods"][0]: pattern["moods"] for pattern in _PLAN["patterns"]}
MOODS = [mood for moods in PATTERNS.values() for mood in moods]

_COMMON_WORDS = 4000
_MEAN_LENGTH = 12
_WRONG_TAGS = 0.15  # posts that are written in another mood than their tag
_MOOD_NOISE = 0.45  # the standard deviation of a mood's log word frequencies
# The shares of a post's words that are not common words. A subject never outweighs the theme, or the planted
# pattern would be the wrong answer.
_THEME, _OTHER_THEME, _TONE, _SUBJECT = 0.08, 0.02, 0.04, 0.02
_STEPS = 1 << 16  # a word is drawn by one look-up in a table of this length


def simulate(n_posts: int, random_state: int = 0, block: int = 20_000) -> Iterator[tuple[list[str], list[str]]]:
    """Generate a corpus with the patterns of `PATTERNS` planted in it.

    Parameters
    ----------
    n_posts : int
        The number of posts.
    random_state : int
        The random seed.
    block : int
        The number of posts in a block.

    Returns
    -------
    Iterator[tuple[list[str], list[str]]]
        Blocks of texts and their moods.
    """
    rng = np.random.default_rng(random_state)
    words, probabilities = _sample_word_probabilities(rng)
    steps = (np.arange(_STEPS) + 0.5) / _STEPS
    draws = np.array([np.searchsorted(row.cumsum(), steps) for row in probabilities], np.int16)
    # The second half of the spellings end a post.
    spellings = np.array([word + end for end in " \n" for word in words], object)
    sizes = 1 / (4 + rng.permutation(len(MOODS)))
    sizes /= sizes.sum()
    for start in range(0, n_posts, block):
        n = min(block, n_posts - start)
        tags, others = rng.choice(len(MOODS), (2, n), p=sizes)
        lengths = 3 + rng.poisson(_MEAN_LENGTH - 3, n)
        moods = np.repeat(np.where(rng.random(n) < _WRONG_TAGS, others, tags), lengths)
        tokens = draws[moods, rng.integers(_STEPS, size=len(moods))]
        tokens[lengths.cumsum() - 1] += len(words)
        yield "".join(spellings[tokens].tolist()).splitlines(), np.array(MOODS, object)[tags].tolist()


def _sample_word_probabilities(rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    tables = load_tables(DEFAULT_LANGUAGE)
    assert tables is not None
    unprotected = (word for word, protected in zip(tables.words, tables.protected, strict=True) if not protected)
    common = [word for word in unprotected if word.isalpha()][:_COMMON_WORDS]
    themes = [pattern["theme"] for pattern in _PLAN["patterns"]]
    lists = [*themes, *_PLAN["tones"].values(), *_PLAN["subjects"]]
    words = list(dict.fromkeys([*common, *" ".join(lists).split()]))
    index = {word: column for column, word in enumerate(words)}

    def make_zipf_row(text: str) -> np.ndarray:
        row = np.zeros(len(words))
        row[[index[word] for word in text.split()]] = 1 / (3 + np.arange(len(text.split())))
        return row / row.sum()

    background = (1 - _THEME - _OTHER_THEME - _TONE - _SUBJECT) * make_zipf_row(" ".join(common))
    rows = np.array(
        [
            background
            + _THEME * rng.uniform(0.6, 1.4) * make_zipf_row(pattern["theme"])
            + _OTHER_THEME * make_zipf_row(themes[rng.integers(len(themes))])
            + _TONE * make_zipf_row(_PLAN["tones"][pattern["tone"]])
            + _SUBJECT * rng.uniform(0, 2) * make_zipf_row(_PLAN["subjects"][rng.integers(len(_PLAN["subjects"]))])
            for pattern in _PLAN["patterns"]
            for _ in pattern["moods"]
        ]
    )
    rows *= rng.lognormal(0, _MOOD_NOISE, rows.shape)
    return words, rows / rows.sum(axis=1, keepdims=True)
