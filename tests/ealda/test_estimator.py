import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from spacy_moodlex import EaLDA
from spacy_moodlex.core.errors import MoodlexError

TEXTS = [["scared", "spider", "the"], ["happy", "puppy", "the"], ["once"]] * 3 + [
    [seed, word, f"w{i}"] for i in range(20) for seed, word in (("scared", "spider"), ("happy", "puppy"))
]


def test_it_samples_every_token_for_the_sweeps_given():
    with pytest.warns(UserWarning, match="default seed"):
        model = clone(EaLDA(n_sweeps=13, n_chains=1)).fit(TEXTS)
    assert model.n_sweeps_ == 13
    assert model.lexicon_.report["n_tokens"] == sum(map(len, TEXTS))
    assert list(model.get_feature_names_out()) == ["anger", "disgust", "fear", "joy", "sadness", "surprise"]


def test_transform_gives_distributions_and_nan_without_evidence():
    model = EaLDA(seeds={"fear": ["scared"], "joy": ["happy"]})
    assert model.fit_transform(iter(TEXTS)).shape == (len(TEXTS), 2)
    theta = model.transform([["spider"], ["puppy", "unseen"], ["unseen"], []])
    assert theta[:2].argmax(axis=1).tolist() == [0, 1]
    assert np.allclose(theta[:2].sum(axis=1), 1)
    assert np.isnan(theta[2:]).all()


def test_invalid_use_raises_an_error_that_names_the_cause():
    with pytest.raises(NotFittedError):
        EaLDA().transform(TEXTS)
    with pytest.raises(MoodlexError, match="list of tokens"):
        EaLDA().fit(["so happy"])
    with pytest.raises(MoodlexError, match="weight of 'scared'"):
        EaLDA(seeds={"fear": {"scared": -1}}).fit(TEXTS)
    with pytest.raises(MoodlexError, match="preset"):
        EaLDA(preset="best").fit(TEXTS)
