import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.limits import MAX_TEXT_LENGTH
from spacy_moodlex.core.matches import ENTRY
from spacy_moodlex.text import scanner
from spacy_moodlex.text.cues import Cues
from spacy_moodlex.text.encoder import TextEncoder, load_bundled_encoder
from spacy_moodlex.text.spelling import Spelling

ENCODER = load_bundled_encoder("en")


def get_term_lists(texts, encoder=ENCODER, phrases=()):
    posts = encoder.encode_texts(texts, phrases)
    return [[posts.words[t] for t in posts.tokens[a:b]] for a, b in itertools.pairwise(posts.offsets)]


def get_terms(text, **options):
    return " ".join(get_term_lists([text], **options)[0])


def find_entries(words, text):
    matches = ENCODER.make_matcher(words, np.ones(len(words), bool))(ENCODER.scan_texts([text]))
    return [words[entry] for entry in matches.entries[matches.flags & ENTRY > 0]]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("GLAD Glad", "glad glad"),
        ("my sister's cake, he'll eat", "my sister cake he eat"),
        ("'glad' “glad” *glad* _glad_ glad/sad", "glad glad glad glad glad sad"),
        ("coool niiiice soooo saddd greatt hahahahah", "cool nice so sad great haha"),
        ("#FeelingGreat #feelinggreat #feeling_great #FEELINGGREAT2024", " ".join(["feeling great"] * 4)),
        ("ｇｌａｄ 𝓰𝓵𝓪𝓭 ɢʟᴀᴅ glаd gl\u200bad gl\u00adad g̶l̶a̶d̶ ⓖⓛⓐⓓ", " ".join(["glad"] * 8)),
        ("cafe\u0301 café", "café café"),
        ("glad\u00a0sad\u3000mad", "glad sad mad"),
        ("glad&nbsp;sad &amp; &quot;mad&quot; &#x1F600; &amp;lt;3", "glad sad mad 😀 <3"),
        ("👋🏿 ☹️ 🤦‍♀️ yay🎉🎉", "👋 ☹ 🤦 yay 🎉 🎉"),
        (":-) =) :))) (: :-( ): :D xD ;-) :P :'( </3 <333 -__- ^^", ":) :) :) :) :( :( :d xd ;) :p :'( </3 <3 -_- ^_^"),
        ("note:some (at 10:30) ratio 1:3 <30 re:Dinner", "note some at ratio re dinner"),
        ("see www.love.org/joy or love.com, joy@love.org, @love_joy u/love r/joy (http://x.io/joy)", "see or"),
        ("glad<br>sad</p>", "glad sad"),
        ("un-happy Heart-Broken sad-faced happy-go-lucky", "unhappy heartbroken sad faced happy go lucky"),
        ("sh*t cr*p f**k *so*glad", "shit crap fuck so glad"),
        ("1,000.50 dogs", "dogs"),
    ],
)
def test_spellings_have_one_normal_form(text, expected):
    assert get_terms(text) == expected


@pytest.mark.parametrize(
    "negator", ["isn't", "isn’t", "isn‘t", "isn`t", "isn´t", "isnt", "ISN'T", "is n't", "isn&#39;t"]
)
def test_any_apostrophe_negates(negator):
    assert get_terms(f"it {negator} fun").endswith(" ¬fun")


@pytest.mark.parametrize(
    "text, negated",
    [
        ("not glad or proud", ["glad", "proud"]),
        ("not glad, proud", ["glad"]),
        ("not glad but proud", ["glad"]),
        ("not glad\nproud", ["glad"]),
        ("not glad - proud", ["glad"]),
        ("not glad… proud", ["glad"]),
        ("not at all very glad", ["glad"]),
        ("not only glad", []),
        ("not proud just glad", ["proud"]),
        ("no cake I am glad", []),
        ("don't think I am glad", ["glad"]),
        ("don't know why I am glad", []),
        ("not #glad #proud", ["glad"]),
        ("#notglad proud", ["glad"]),
        ("no cake #glad", []),
        ("not 🎉 glad", []),
        ("no dogs cats mice birds fish frogs look glad", []),
    ],
)
def test_negation_ends_at_the_clause(text, negated):
    assert [word for word in ("glad", "proud") if f"¬{word}" in get_terms(text).split()] == negated


def test_the_leftmost_longest_phrase_counts_once():
    words = ["over the moon", "moon walk", "moon", "walk", "over the moon and back"]
    assert find_entries(words, "over the moon walk") == ["over the moon", "walk"]
    assert find_entries(words, "over the moon and forth") == ["over the moon"]
    assert find_entries(words, "over the, moon walk over-the-moon") == ["moon walk", "over the moon"]


def test_inflections_match_a_table_of_lemmas():
    words = ["cry", "bore", "bored", "new", "universe", "doe", "freak out"]
    assert find_entries(words, "she cried, bored of news at university; does he? freaked out") == [
        "cry",
        "bored",
        "freak out",
    ]


def test_a_modifier_is_an_entry_only_when_it_modifies_none():
    assert find_entries(["terribly", "kind"], "terribly kind") == ["kind"]
    assert find_entries(["terribly", "kind"], "sang terribly") == ["terribly"]


def test_scripts_without_spaces_match_by_character():
    assert find_entries([ENCODER.normalize_entry("高兴")], "我很高兴。") == ["高 兴"]


def test_the_papers_read_words_and_nothing_else():
    assert get_terms("Not sooo GLAD :) 42", encoder=TextEncoder("en", "plain", Cues(), Spelling())) == "not sooo glad"
    assert (
        get_terms(
            "She doesn't like 42 killings!",
            encoder=TextEncoder("en", "stems", Cues(function_words=("she", "does")), Spelling()),
        )
        == "like kill"
    )


def test_cues_can_be_replaced():
    assert (
        get_terms("no estoy feliz pero bien", encoder=TextEncoder("es", "natural", Cues(), Spelling()))
        == "no estoy feliz pero bien"
    )
    cues = Cues.from_dict({"negators": ["No"], "clause_words": ["pero"]})
    assert (
        get_terms("no estoy feliz pero bien", encoder=TextEncoder("es", "natural", cues, Spelling()))
        == "no ¬estoy ¬feliz pero bien"
    )
    assert get_terms("nicht glüüüücklich", encoder=load_bundled_encoder("de")) == "nicht ¬glücklich"


@pytest.mark.parametrize("cues", [{"negator": []}, {"negators": "no"}, {"modifiers": {"muy": -1}}, {"scope": "far"}])
def test_bad_cues_name_their_key(cues):
    with pytest.raises(MoodlexError, match=next(iter(cues))):
        Cues.from_dict(cues)


def test_missing_texts_keep_their_rows():
    assert get_term_lists(["glad", None, float("nan"), pd.NA, "", "sad"]) == [["glad"], [], [], [], [], ["sad"]]


def test_refusals():
    with pytest.raises(MoodlexError, match="limit"):
        ENCODER.scan_texts(["a" * (MAX_TEXT_LENGTH + 1)])
    with pytest.raises(MoodlexError, match="got a list"):
        ENCODER.scan_texts([["glad"]])


@given(st.lists(st.text(st.characters(exclude_categories=()), max_size=30), max_size=4))
def test_units_lie_in_order_on_their_characters(texts):
    scan = ENCODER.scan_texts(texts)
    for text, first, last in zip(texts, scan.offsets, scan.offsets[1:], strict=False):
        units = scan.units[first:last]
        assert (np.diff(units[:, scanner.START]) >= 0).all()
        for start, end, checksum, form, _ in units:
            assert 0 <= start < end <= len(text)
            assert not form or scanner.compute_checksum(text[start:end]) == checksum


def test_neither_a_full_cache_nor_threads_change_the_terms(monkeypatch, sample):
    blocks = [sample[0][i : i + 20] for i in range(0, 400, 20)]
    expected = [get_term_lists(block) for block in blocks]
    monkeypatch.setattr(scanner, "_MAX_CHUNKS", 500)
    encoder = TextEncoder("en", "natural", ENCODER.cues, ENCODER.spelling)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda block: get_term_lists(block, encoder), blocks)) == expected
    assert len(encoder.scan_texts(["glad"]).forms) < 500
