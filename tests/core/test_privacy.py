from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.deduplication import drop_near_duplicates, find_distinct_posts
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.privacy import encode_authors, find_publishable_words
from spacy_moodlex.text.casing import load_name_rules

CONTEXTS = {
    "en": [
        "ruined lunch today",
        "broke my window again",
        "kept everyone waiting outside",
        "spoiled the long weekend",
        "woke our baby twice",
        "cost much money",
    ],
    "de": [
        "kam gestern spät",
        "nervt heute alle",
        "blieb lange draußen",
        "kostet viel Geld",
        "weckte uns früh",
        "stört beim Essen",
    ],
    "ar": ["أفسد الغداء اليوم", "كسر النافذة مجددا", "أخر الجميع طويلا", "أيقظ الطفل مرتين", "كلف مالا كثيرا"],
}


def list_publishable_words(texts, language="en", authors=None):
    encoder = spacy.blank(language).add_pipe("moodlex_ealda").encoder
    parts = [encoder.encode_texts(part, with_cases=True) for part in (texts[:2], texts[2:])]
    posts = EncodedCorpus.concatenate_parts(part.drop_words(encoder.function_words) for part in parts)
    posts = replace(posts, authors=None if authors is None else encode_authors(authors))
    is_distinct = drop_near_duplicates(posts, find_distinct_posts(posts), ())
    return set(np.array(posts.words)[find_publishable_words(posts, is_distinct, load_name_rules(language))])


@pytest.mark.parametrize(
    ("language", "template", "expected"),
    [
        ("en", "The layover {}", {"layover"}),
        ("en", "Layover {}", {"layover"}),
        ("en", "The zorp {}", {"zorp"}),
        ("en", "the zorp {}", {"zorp"}),
        ("en", "Zorblat Quixley {}", set()),
        ("en", "Quixley {}", set()),
        ("en", "QUIXLEY {}", set()),
        ("en", "Hazel Baker {}", set()),
        ("en", "And then Baker {}", set()),
        ("en", "It was not Baker, {}", set()),
        ("en", "zorblat quixley {}", set()),
        ("en", "emily quixley {}", {"emily"}),
        ("de", "Der Zugausfall {}", {"zugausfall"}),
        ("de", "Anna Müller {}", set()),
        ("de", "Und Kowalczyk {}", set()),
        ("ar", "الزحام {}", {"الزحام"}),
    ],
)
def test_names_are_not_publishable_and_common_nouns_are(language, template, expected):
    assert list_publishable_words([template.format(context) for context in CONTEXTS[language]], language) == expected


def test_capitals_in_headlines_are_not_evidence_of_a_name():
    assert list_publishable_words([f"The long layover {context}".title() for context in CONTEXTS["en"]]) >= {"layover"}


@pytest.mark.parametrize(
    ("authors", "is_publishable"),
    [
        ("abcdee", True),
        ("abcddd", False),
        (["a", "b", "c", "Dee", "dee ", "DEE"], False),
        (["a", "b", "c", None, "", float("nan")], False),
        ([None] * 6, True),
    ],
)
def test_a_word_needs_five_authors(authors, is_publishable):
    texts = [f"The layover {context}" for context in CONTEXTS["en"]]
    assert ("layover" in list_publishable_words(texts, authors=list(authors))) == is_publishable


def test_authors_must_match_the_texts():
    with pytest.raises(MoodlexError, match="2 authors for 6 texts"):
        list_publishable_words(CONTEXTS["en"], authors=["a", "b"])


@pytest.mark.parametrize("n_shared_words", [3, 5, 12])
def test_near_duplicates_count_once_wherever_they_are_in_the_corpus(n_shared_words):
    rng = np.random.default_rng(0)
    posts = [[f"w{index}" for index in row] for row in rng.integers(3000, size=(3000, 8))]
    for group in range(200):
        shared = [f"secret{group}", *(f"w{index}" for index in rng.choice(3000, n_shared_words - 1, replace=False))]
        posts += [[*shared, f"suffix{index}"] for index in rng.integers(3000, size=6)]
    corpus = EncodedCorpus.from_lists(posts[index] for index in rng.permutation(len(posts)))
    is_distinct = drop_near_duplicates(corpus, find_distinct_posts(corpus), ())
    words = np.array(corpus.words)[find_publishable_words(corpus, is_distinct, None)]
    assert not [word for word in words if word.startswith("secret")]
    assert 3200 <= is_distinct.sum() < 3400  # 3,200 if every pair is found
