import spacy
from sklearn.metrics import adjusted_rand_score

from spacy_moodlex.moods.simulation import MOODS, PATTERNS, simulate


def test_the_corpus_has_the_papers_shape_and_follows_its_seed():
    assert len(set(MOODS)) == 132 and len(PATTERNS) == 16
    blocks = list(simulate(250, block=100))
    assert [(len(texts), len(moods)) for texts, moods in blocks] == [(100, 100), (100, 100), (50, 50)]
    assert blocks == list(simulate(250, block=100)) != list(simulate(250, random_state=1, block=100))


def measure_recovery(**settings):
    pipe = spacy.blank("en").add_pipe("moodlex_moods")
    result = pipe.fit_blocks(lambda function: (function(*block) for block in simulate(100_000)), **settings).result
    planted = {mood: exemplar for exemplar, moods in PATTERNS.items() for mood in moods}
    assert len(result.moods) == 132
    return adjusted_rand_score([planted[mood] for mood in result.moods], result.exemplars)


def test_the_planted_patterns_come_back_better_than_by_the_papers_distance():
    default = measure_recovery()
    assert default >= 0.95
    assert default > measure_recovery(distance="euclidean", consensus=False, n_resamples=1, significance=1)
