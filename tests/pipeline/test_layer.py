import numpy as np
import pytest
import spacy
from spacy.util import registry

from spacy_moodlex.core.errors import MoodlexError


def make_features(**settings):
    return registry.architectures.get("moodlex.AffectFeatures.v1")(**settings)


def test_features_are_the_tokens_attributes(nlp):
    doc = nlp("the furious zzqx")
    token = doc[1]
    (rows,) = make_features().predict([doc])
    norms = [(value - 5) / 4 for value in (token._.valence, token._.arousal, token._.dominance)]
    emotions = [token._.emotionality * share for share in token._.emotions.values()]
    assert rows[1] == pytest.approx([*norms, 1, token._.emotionality, *emotions], abs=1e-6)
    assert rows.shape == (3, 11) and not rows[2].any()


def test_features_follow_negation(nlp):
    plain, negated = make_features().predict(list(nlp.pipe(["I am happy", "I am not happy"])))
    assert negated[-1, 0] < 0 < plain[-1, 0]
    assert negated[-1, 5:].max() < plain[-1, 5:].max()


def test_empty_and_unannotated_docs_give_zeros(nlp):
    empty, unannotated = make_features().predict([nlp(""), nlp.make_doc("so happy")])
    assert empty.shape == (0, 11)
    assert unannotated.shape == (2, 11) and not unannotated.any()


def test_prefix_selects_the_component():
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew", config={"prefix": "my_"})
    (prefixed,), (unprefixed,) = (make_features(prefix=prefix).predict([nlp("happy")]) for prefix in ("my_", ""))
    assert prefixed[0, 0] > 0 and not prefixed[0, 4:].any() and not unprefixed.any()


def test_training_without_the_annotators_raises(nlp):
    with pytest.raises(MoodlexError, match="annotating_components"):
        make_features().begin_update([nlp.make_doc("so happy")])


def test_the_wrong_number_of_emotions_raises(nlp):
    with pytest.raises(MoodlexError, match="has 6 emotions"):
        make_features(n_emotions=4).predict([nlp("so happy")])


def test_embed_mixes_in_the_features_and_trains_the_inner_layer(nlp):
    inner = registry.architectures.get("spacy.MultiHashEmbed.v2")(8, ["NORM", "SHAPE"], [50, 50], False)
    model = registry.architectures.get("moodlex.AffectEmbed.v1")(inner, width=8)
    docs = list(nlp.pipe(["so happy", "", "sad"]))
    model.initialize(docs)
    outputs, backprop = model.begin_update(docs)
    assert [output.shape for output in outputs] == [(2, 8), (0, 8), (1, 8)]
    assert not np.allclose(outputs[0], model.predict([nlp.make_doc("so happy")])[0])
    backprop(outputs)
    assert all(node.get_grad("E").any() for node in inner.walk() if node.name == "hashembed")
