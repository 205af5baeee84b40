"""How often `moodlex_moods` reports patterns for tags that are unrelated to the posts."""

import warnings

import numpy as np
import spacy
from common import Table, main
from corpora import Data

from spacy_moodlex import MoodlexWarning

_N_SIMULATIONS = 200
_AUTHORS_PER_MOOD = 4


def measure_false_patterns(data: Data) -> Table:
    """Runs that report patterns, of 200 seeded samples of Empathetic with 6 to 32 moods and 300 to 2,000 posts."""
    texts, moods = (np.array(column, object) for column in data.load_empathetic("train"))
    pipe = spacy.blank("en").add_pipe("moodlex_moods")
    counts = dict.fromkeys(["Shuffled tags", "Each author has a subject and a random habitual tag", "True tags"], 0)
    warnings.simplefilter("ignore", MoodlexWarning)
    for seed in range(_N_SIMULATIONS):
        rng = np.random.default_rng(seed)
        names = rng.choice(np.unique(moods), rng.choice([6, 16, 32]), replace=False)
        rows = rng.choice(np.flatnonzero(np.isin(moods, names)), rng.choice([300, 2000]), replace=False)
        # An author writes about one true mood, and gives 80% of the posts one unrelated tag.
        authors = np.unique(moods[rows], return_inverse=True)[1] * _AUTHORS_PER_MOOD
        authors += rng.integers(_AUTHORS_PER_MOOD, size=len(rows))
        habitual_tags = rng.choice(names, authors.max() + 1)[authors]
        habitual_tags = np.where(rng.random(len(rows)) < 0.8, habitual_tags, rng.choice(names, len(rows)))
        cases = (rng.permutation(moods[rows]), None), (habitual_tags, authors), (moods[rows], None)
        for name, (tags, case_authors) in zip(counts, cases, strict=True):
            pipe.fit(texts[rows], tags, authors=case_authors, min_posts=5, n_resamples=1, random_state=seed)
            counts[name] += bool(pipe.patterns)
    return {name: {"Runs with patterns, %": 100 * count / _N_SIMULATIONS} for name, count in counts.items()}


if __name__ == "__main__":
    main(measure_false_patterns)
