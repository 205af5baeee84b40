import random

import pytest

from spacy_moodlex.moods import sampling


def sample_posts(posts, size):
    blocks = [posts[start : start + size] for start in range(0, len(posts), size)]
    sample = sampling.merge_scans(sampling.scan_block(*zip(*block, strict=True)) for block in blocks)
    return sample._replace(authors=sample.authors.tolist())


def test_tags_are_counted_and_copies_are_sampled_once():
    result = sample_posts([("a", ("sad",)), ("a", ("sad",)), ("a", ("calm", "sad")), ("b", ())], 3)
    assert result == (3, 1, {"calm": 1, "sad": 3}, ["a"], [{("sad",): 2, ("calm", "sad"): 1}], [0])


@pytest.mark.parametrize(("bound", "value"), [("SAMPLE_POSTS", 20), ("SAMPLE_CHARACTERS", 600)])
def test_the_sample_is_bounded_and_the_same_in_any_order_and_blocks(monkeypatch, bound, value):
    monkeypatch.setattr(sampling, bound, value)
    rng = random.Random(0)
    texts = [f"{i} " + "x" * rng.choice([1, 1, 90]) for i in range(300)]
    posts = [(rng.choice(texts), (rng.choice("ab"),), rng.choice(["ann", "bob", None])) for _ in range(1000)]
    expected = sample_posts(posts, len(posts))
    assert 5 < len(expected.texts) < 40
    for size in 1, 7, 100:
        rng.shuffle(posts)
        assert sample_posts(posts, size) == expected
