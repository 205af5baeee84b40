import numpy as np

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.moods.counts import count_block, count_posts_per_word, merge_counts


def make_posts(*texts):
    return EncodedCorpus.from_lists(text.split() for text in texts)


def test_counts_by_hand():
    moods, words = ["calm", "Sad"], ["rain", "tea"]
    blocks = [
        count_block(make_posts("rain rain tea", "tea", ""), [("sad",), ("calm", "sad"), ("calm",)], moods, words),
        count_block(make_posts("rain", "rain or tea", "or"), [(), ("rare",), ("calm",)], moods, words),
        count_block(make_posts(), [], moods, words),
    ]
    counts = merge_counts(blocks, 2, 2)
    assert counts.occurrences.sum(axis=0).tolist() == [[0, 1], [2, 2]]
    assert counts.presence.tolist() == [[0, 1], [1, 2]]
    assert counts.word_posts.tolist() == [2, 3]


def test_copies_share_a_bucket_and_other_posts_spread():
    posts = make_posts(*["copy of spam"] * 50, *(f"fresh {i}" for i in range(200)))
    counts = merge_counts([count_block(posts, [("a",)] * 250, ["a"], ["copy", "fresh"])], 1, 2)
    assert np.count_nonzero(counts.occurrences[:, 0], axis=0).tolist() == [1, 16]


def test_copies_and_repeats_are_one_post():
    posts = make_posts("a b", "a b", "a a c")
    assert dict(zip(posts.words, count_posts_per_word(posts), strict=True)) == {"a": 2, "b": 1, "c": 1}
