import json
import math
import pickle

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.matcher import Matcher
from spacy.tokens import Doc, DocBin, Token

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.data import load_json
from spacy_moodlex.ealda.lexicon import Lexicon

TEXT = "I am not happy. New York left me very sad and fed up! What a lovely cake 🎂"
ON_TOKENS = ("valence", "arousal", "dominance", "emotions", "emotionality", "emotion")
ON_SPANS = (*ON_TOKENS, "rated_words", "coverage", "emotion_labels")


def format_scores(part):
    """As text, in which NaN equals NaN."""
    return repr([part._.get(name) for name in ((*ON_TOKENS, "negated") if isinstance(part, Token) else ON_SPANS)])


def format_all_scores(doc):
    return [format_scores(doc), *map(format_scores, doc)]


def make_lexicon_pipeline(rows, emotions=("calm", "rage"), thresholds=(0.6, 0.6), **config):
    nlp = spacy.blank("en")
    thresholds = None if thresholds is None else np.array(thresholds)
    lexicon = Lexicon(list(rows), emotions, np.array(list(rows.values())), np.full(len(emotions), 0.25), thresholds)
    pipe = nlp.add_pipe("moodlex_ealda", config=config)
    pipe.load_cues(load_json("en", "cues"))
    pipe.lexicon = lexicon
    return nlp


def test_emotions_by_hand():
    nlp = make_lexicon_pipeline({"lake": [0.5, 0], "fury": [0, 1], "desk": [0, 0]})
    doc = nlp("fury at the lake desk, fury, no fury")
    assert doc._.emotions == pytest.approx({"calm": 0.75 / 3, "rage": 2.25 / 3})
    assert (doc._.emotionality, doc._.emotion, doc._.emotion_labels) == (2.5 / 5, "rage", ["rage"])
    assert (nlp("desk")._.emotion, nlp("desk")._.emotionality, nlp("no fury")._.emotion) == (None, 0, None)


def test_the_papers_count_rule():
    nlp = make_lexicon_pipeline({"x": [1, 0, 0], "y": [0, 1, 0], "z": [0, 0, 1]}, ("p", "q", "r"), None)
    assert [nlp(text)._.emotion_labels for text in ("x x y", "x y", "x y z")] == [["p"], ["p", "q"], []]


def test_no_evidence_has_the_usual_keys(nlp):
    empty = nlp("")
    assert list(empty._.emotions) == list(nlp("hope")._.emotions)
    assert all(map(math.isnan, [*empty._.emotions.values(), empty._.valence, empty._.emotionality, empty._.coverage]))
    assert (empty._.emotion, empty._.emotion_labels, empty._.rated_words) == (None, [], 0)
    assert math.isnan(nlp.make_doc("hope")._.valence)
    assert nlp("happy sad")[1:1]._.rated_words == 0


def test_every_token_of_a_phrase_shows_it_and_it_counts_once(nlp):
    doc = nlp("fed-up")
    assert len(doc) == 3 and len(set(map(format_scores, doc))) == 1
    assert doc._.rated_words == doc[1:]._.rated_words == 1 and doc._.coverage == 1
    assert format_scores(doc[2:].as_doc(copy_user_data=True)) == format_scores(doc)


@pytest.mark.parametrize(
    "round_trip",
    [
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(doc.vocab)),
        lambda doc: Doc(doc.vocab).from_json(json.loads(json.dumps(doc.to_json(underscore=["moodlex"])))),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        Doc.copy,
    ],
    ids=["bytes", "DocBin", "json", "pickle", "copy"],
)
def test_serialised_docs_keep_their_scores(nlp, round_trip):
    for text in (TEXT, "the", ""):
        doc = nlp(text)
        assert format_all_scores(round_trip(doc)) == format_all_scores(doc)


def test_named_attributes_go_through_json_until_the_doc_is_scored_again(nlp):
    doc = nlp(TEXT)
    again = Doc(nlp.vocab).from_json(doc.to_json(underscore=list(ON_SPANS)))
    assert format_scores(again) == format_scores(doc)
    again._.valence = 1.0
    assert again._.valence == 1.0 and nlp(again)._.valence == doc._.valence


@pytest.mark.filterwarnings(r"ignore:\[W101\]")
def test_slicing_and_joining(nlp):
    doc = nlp(TEXT)
    spans = [doc[:5], doc[5:15], doc[15:]]
    parts = [span.as_doc(copy_user_data=True) for span in spans]
    assert list(map(format_scores, parts)) == list(map(format_scores, spans))
    for order in ([0, 1, 2], [0, 2, 1], [2, 0], [1, 1]):
        joined = Doc.from_docs([spans[i].as_doc(copy_user_data=True) for i in order])
        assert list(map(format_scores, joined)) == [format_scores(token) for i in order for token in spans[i]]
    assert format_scores(Doc.from_docs([nlp("So happy."), nlp("So sad.")])) == format_scores(nlp("So happy. So sad."))


def test_retokenising_leaves_values_on_their_words(nlp):
    doc = nlp("New York is sad")
    before = format_scores(doc), format_scores(doc[3])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert (format_scores(doc), format_scores(doc[2])) == before
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["Ne", "w Y", "ork"], heads=[doc[1]] * 3)
    assert (format_scores(doc), format_scores(doc[4])) == before


def test_a_second_pipeline_leaves_nothing_stale_and_the_first_unchanged(nlp):
    before, other = format_all_scores(nlp(TEXT)), make_lexicon_pipeline({"cake": [1, 0]})
    doc = other(nlp(TEXT)[5:].as_doc(copy_user_data=True))
    assert [token.text for token in doc if token._.emotion] == ["cake"]
    assert list(doc._.emotions) == ["calm", "rage"]
    assert format_all_scores(nlp(TEXT)) == before
    with pytest.raises(MoodlexError, match="different lexicons"), pytest.warns(UserWarning):
        _ = Doc.from_docs([other("cake"), other.make_doc("and"), nlp(other.make_doc("joy"))])._.emotion


def test_a_name_clash_names_the_prefix(monkeypatch):
    monkeypatch.setitem(spacy.tokens.underscore.Underscore.token_extensions, "valence", (0, None, None, None))
    with pytest.raises(MoodlexError, match=r"Token\._\.valence.*prefix"):
        spacy.blank("en").add_pipe("moodlex_anew")
    nlp = spacy.blank("en")
    for name in ("one", "two"):
        nlp.add_pipe("moodlex_anew", name, config={"prefix": "my_"})
    assert nlp("joy")[0]._.my_valence > 7 and nlp("joy")[0]._.valence == 0


def test_matcher_patterns(nlp):
    doc = nlp("not happy, just sad")
    for pattern, word in [
        ({"negated": True}, "happy"),
        ({"valence": {"<": 4}, "negated": False}, "sad"),
        ({"emotion": {"IN": ["sadness"]}, "negated": False}, "sad"),
    ]:
        matcher = Matcher(nlp.vocab)
        matcher.add("rule", [[{"_": pattern}]])
        assert [span.text for span in matcher(doc, as_spans=True)] == [word]


WORDS = st.sampled_from(["not", "very", "happy", "SAD", "fed", "up", "!", ",", ":)", "#sohappy", "\n", "😭"])
TEXTS = st.lists(WORDS | st.text(max_size=8), max_size=10).map(" ".join)


@given(st.lists(TEXTS, max_size=4))
def test_any_text_scores_the_same_alone_in_a_batch_and_as_a_span(nlp, texts):
    for doc in nlp.pipe(texts):
        assert format_all_scores(doc) == format_all_scores(nlp(doc.text))
        assert format_scores(doc[:]) == format_scores(doc) == format_scores(doc[:].as_doc(copy_user_data=True))
        assert math.isnan(doc._.emotionality) or sum(doc._.emotions.values()) == pytest.approx(1)
        assert math.isnan(doc._.valence) or (1 <= doc._.valence <= 9 and 1 <= doc._.arousal <= 9)


@pytest.mark.parametrize("piece, times", [("glad. ", 160_000), ("😭.", 5_000)])
def test_long_input(nlp, piece, times):
    doc = nlp(Doc(nlp.vocab, words=[piece * times], spaces=[False]))
    assert (doc._.rated_words, doc._.valence) == (times, pytest.approx(nlp(piece)._.valence))
    unpunctuated = nlp(Doc(nlp.vocab, words=[piece.replace(".", "") * times], spaces=[False]))
    assert (unpunctuated._.rated_words, unpunctuated._.emotion) == (times, doc._.emotion)
