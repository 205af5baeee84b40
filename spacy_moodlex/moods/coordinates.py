"""The coordinates of moods and patterns on the affect circle and on the map of their distances."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
lazy from sklearn.manifold import ClassicalMDS

from spacy_moodlex.core.labels import make_tag_key
from spacy_moodlex.core.scale import NEUTRAL

type Tree = Mapping[str, str | None]  # each mood's parent


def locate_moods(
    moods: Sequence[str], get_rating: Callable[[str], np.ndarray], tree: Tree
) -> tuple[np.ndarray, list[str | None]]:
    """Return each mood's valence and arousal, and their source: the mood's name or its nearest rated ancestor."""
    parents = {make_tag_key(mood): parent for mood, parent in tree.items()}
    sources = [
        next((name for name in _iter_lineage(mood, parents) if not np.isnan(get_rating(name)[0])), None)
        for mood in moods
    ]
    return np.array([get_rating(name)[:2] if name else (np.nan, np.nan) for name in sources]), sources


def _iter_lineage(mood: str | None, parents: Tree) -> Iterator[str]:
    visited = set()
    while mood and make_tag_key(mood) not in visited:
        yield mood
        visited.add(make_tag_key(mood))
        mood = parents.get(make_tag_key(mood))


def locate_pattern(coordinates: np.ndarray) -> tuple[float | None, float | None]:
    """Average the members in the quadrant that contains most of them (section 4.1), or in all tied quadrants."""
    rated = coordinates[~np.isnan(coordinates[:, 0])]
    if not len(rated):
        return None, None
    quadrants = (rated >= NEUTRAL) @ np.array([2, 1])
    sizes = np.bincount(quadrants)
    valence, arousal = (None if np.isnan(x) else float(x) for x in rated[sizes[quadrants] == sizes.max()].mean(axis=0))
    return valence, arousal


def embed_distances(distances: np.ndarray) -> np.ndarray:
    """Return two-dimensional coordinates by classical multidimensional scaling (Borg and Groenen 2005)."""
    with np.errstate(invalid="ignore"):  # for collinear points, rounding can make the second eigenvalue negative
        return np.nan_to_num(ClassicalMDS(metric="precomputed").fit_transform(distances))
