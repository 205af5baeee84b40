"""Which of a corpus's words, bigrams and tags a saved model or a report may contain."""

from collections.abc import Sequence

import numpy as np

from spacy_moodlex.core.corpus import NEGATED, EncodedCorpus
from spacy_moodlex.core.deduplication import drop_near_duplicates, find_distinct_posts
from spacy_moodlex.core.labels import Tags, make_tag_key
from spacy_moodlex.core.privacy import NameRules, find_publishable_words

_MIN_FREE_TEXT_WORDS = 3


class PrivacyFilter:
    """Applies `core.privacy` to the sample. `is_distinct` marks the posts that are not copies or near-copies."""

    def __init__(self, posts: EncodedCorpus, function_words: frozenset[str], name_rules: NameRules | None) -> None:
        self.posts, self.function_words, self.name_rules = posts, function_words, name_rules
        self.is_distinct = drop_near_duplicates(posts, find_distinct_posts(posts), function_words)

    def find_public_words(self) -> set[str]:
        """Return the terms that have enough distinct sources and are not names."""
        is_common = find_publishable_words(self.posts, self.is_distinct, None)
        is_publishable = find_publishable_words(self.posts, self.is_distinct, self.name_rules)
        return {
            word
            for word, common, publishable in zip(self.posts.words, is_common, is_publishable, strict=True)
            # A function word such as "I" can be capitalized like a name.
            if publishable or (common and word.removeprefix(NEGATED) in self.function_words)
        }

    def find_public_codes(self, codes: np.ndarray, post_indices: np.ndarray) -> np.ndarray:
        """Return the sorted `codes` that have enough distinct sources. `post_indices` is ascending."""
        distinct_codes, tokens = np.unique(codes, return_inverse=True)
        offsets = np.searchsorted(post_indices, np.arange(len(self.posts) + 1))
        items = EncodedCorpus([""] * len(distinct_codes), tokens.astype(np.int32), offsets, authors=self.posts.authors)
        return distinct_codes[find_publishable_words(items, self.is_distinct, None)]

    def find_rare_tags(self, tags: Sequence[str], post_tags: Sequence[dict[Tags, int]]) -> frozenset[str]:
        """Return those of `tags` that have too few distinct sources. `post_tags` has each sampled post's tag sets."""
        index = {make_tag_key(tag): code for code, tag in enumerate(tags)}
        codes = {tag_set: [index[make_tag_key(tag)] for tag in tag_set] for tag_set in set().union(*post_tags)}
        cells = [(code, row) for row, tag_sets in enumerate(post_tags) for key in tag_sets for code in codes[key]]
        return frozenset(tags) - {tags[code] for code in self.find_public_codes(*np.array(cells).T)}

    def is_free_text(self, tag: str) -> bool:
        """Whether a tag is a sentence or contains a name, so that it could identify its author."""
        words = make_tag_key(tag).split()
        names = self.name_rules.known_names if self.name_rules else ()
        return len(words) >= _MIN_FREE_TEXT_WORDS or (len(words) > 1 and any(word in names for word in words))
