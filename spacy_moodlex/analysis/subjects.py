"""Discovery of a corpus's subjects: the nouns, names and noun phrases that lead EaLDA's non-emotion topics."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.limits import MIN_POSTS_PER_WORD
from spacy_moodlex.data.loader import load_json
from spacy_moodlex.ealda import PRESETS, LanguageResources, RunOptions, fit_lexicon, load_general_lexicon
from spacy_moodlex.ealda.seeds import load_default_seeds
from spacy_moodlex.text.batch import TextBatch
from spacy_moodlex.text.encoder import TextEncoder
from spacy_moodlex.text.passages import split_passages
from spacy_moodlex.text.scanner import END, FORM, START, TRAITS, Scan
from spacy_moodlex.text.units import LEXICAL, TITLE_CASE

SETTINGS = replace(
    PRESETS["default"],
    n_topics=16,
    n_chains=1,
    n_sweeps=100,
    context_rounds=0,
    filter_corpus=False,
    require_significance=False,
)

_SAMPLE_BYTES = 3_000_000
_MIN_HEAD_SHARE = 0.1  # of a noun's occurrences, those between a determiner and the end of a phrase
_MIN_PHRASE_HEAD_SHARE = 0.03  # likewise for a phrase; one such as "customer service" seldom takes a determiner
_MIN_NAME_SHARE = 0.8  # of a name's occurrences after another word, those with a capital
_MIN_PHRASE_SHARE = 0.1  # the Dice coefficient of a phrase's two words
_MAX_EMOTION = 0.4  # a word with a higher P(emotion | word) in the general lexicon is a feeling
_MAX_ENDING_LENGTH = 2  # of an inflection that is an alias of a noun


class Subject(NamedTuple):
    name: str
    aliases: list[str]
    topic: int  # from 1


def discover_subjects(job: Job, encoder: TextEncoder, max_count: int, random_state: int) -> list[Subject]:
    """Return up to `max_count` subjects of a sample of the corpus, most frequent first."""
    seeds, lexicon = load_default_seeds(encoder.language), load_general_lexicon(encoder.language)
    if not seeds:
        raise MoodlexError(f"Subjects cannot be discovered in the language {encoder.language!r}; pass `targets=`.")
    paragraphs = _sample_paragraphs(job, encoder, random_state)
    feelings = {word for words in seeds.values() for word in words}
    if lexicon:
        feelings |= {lexicon.words[row] for row in np.flatnonzero(lexicon.probabilities.max(1) > _MAX_EMOTION)}
    scan = encoder.scan_texts(paragraphs)
    if not len(scan.units):
        raise MoodlexError(f"{job.corpus.name} has no words; check that `text=` names the right column.")
    terms, topics = _Terms(scan, encoder, feelings), dict[str, int]()
    if terms.subject_counts:
        resources = LanguageResources(seeds, lexicon, lemmatize=encoder.lemmatize)
        options = RunOptions(random_state, job.workers.count)
        # Without the other words, which are mostly verbs, the topics' leading terms are all candidates.
        posts = terms.posts.drop_words(set(terms.posts.words).difference(terms.subject_counts, feelings))
        posts = replace(posts, fingerprints=np.arange(len(posts), dtype=np.uint32))  # the sample has no duplicates
        ranked = fit_lexicon(posts, resources, settings=SETTINGS, options=options).report["topics"]
        for _, topic, word in sorted(
            (rank, k, word) for k, words in enumerate(ranked, 1) for rank, word in enumerate(words)
        ):
            topics.setdefault(word, topic)
    keys = [key for key, _ in terms.subject_counts.most_common() if key in topics][:max_count]
    if not keys:
        raise MoodlexError(
            f"No noun or name occurs in {MIN_POSTS_PER_WORD} different posts of {job.corpus.name}, so it has no "
            "subjects to discover; pass `targets=`."
        )
    spellings = terms.count_spellings(keys, paragraphs)
    numbers = {topic: number for number, topic in enumerate(dict.fromkeys(topics[key] for key in keys), 1)}
    return [Subject(spellings[key][0], spellings[key], numbers[topics[key]]) for key in keys]


def _sample_paragraphs(job: Job, encoder: TextEncoder, random_state: int) -> list[str]:
    """Draw a uniform sample of the texts in one pass: those with the lowest random keys that fit `_SAMPLE_BYTES`."""
    rng, texts, keys, sizes = np.random.default_rng(random_state), np.empty(0, object), np.empty(0), np.empty(0, int)
    max_key = 1.0
    for batch in job.iter_blocks("Sampling", [job.corpus.text]):
        block_keys = rng.random(len(batch))
        rows = np.flatnonzero(block_keys <= max_key)
        texts = np.append(texts, batch[0].take(rows).fill_null("").to_numpy(zero_copy_only=False))
        keys = np.append(keys, block_keys[rows])
        sizes = np.append(sizes, np.diff(TextBatch.from_arrow(batch[0]).offsets)[rows])
        order = np.argsort(keys)
        kept = order[: np.searchsorted(sizes[order].cumsum(), _SAMPLE_BYTES) + 1]
        max_key = keys[kept[-1]] if len(kept) < len(order) else max_key
        texts, keys, sizes = texts[kept], keys[kept], sizes[kept]
    sample = TextBatch.from_texts(dict.fromkeys(texts))
    return split_passages(sample, *encoder.scan_texts(sample)[:2], "paragraph").strings


class _Terms:
    """The content words of a scan, with each noun phrase as one term and each word's short inflections merged."""

    def __init__(self, scan: Scan, encoder: TextEncoder, feelings: set[str]) -> None:
        self._scan, word_lists = scan, load_json(encoder.language, "targets")
        form_ids, ids = np.unique(scan.units[:, FORM], return_inverse=True)
        forms = [scan.forms[form_id] for form_id in form_ids]
        is_word, is_capitalized = (scan.units[:, TRAITS] & trait > 0 for trait in (LEXICAL, TITLE_CASE))
        follows_word = np.roll(is_word, 1) & ~np.isin(np.arange(len(ids)), scan.offsets)
        is_content = is_word & np.array([_is_content_word(form, encoder) for form in forms], bool)[ids]
        self._starts_pair = is_content & np.roll(is_content & follows_word, -1)
        self._follows_determiner = follows_word & np.roll(np.isin(forms, word_lists.get("determiners", []))[ids], 1)
        keys, key_ids = np.unique([_merge_inflection(form, encoder) for form in forms], return_inverse=True)
        terms = key_ids[ids]

        def compute_share(mask: np.ndarray, population: np.ndarray) -> np.ndarray:
            return np.bincount(terms, mask & population) / np.bincount(terms, population).clip(min=1)

        is_name = compute_share(is_capitalized, follows_word) >= _MIN_NAME_SHARE
        is_title = compute_share(self._starts_pair & np.roll(is_capitalized, -1), is_content) >= _MIN_NAME_SHARE
        is_head, is_base_form = self._follows_determiner & ~self._starts_pair, (keys[key_ids] == forms)[ids]
        head_shares = np.maximum(compute_share(is_head, is_content), compute_share(is_head, is_content & is_base_form))
        is_noun = (is_name | (head_shares >= _MIN_HEAD_SHARE) | ("determiners" not in word_lists)) & ~is_title
        is_excluded = np.isin(keys, [*feelings, *word_lists.get("generic_nouns", [])])
        is_excluded |= compute_share(np.isin(forms, list(feelings))[ids], is_content) > 0.5  # mostly "stressed"
        starts, phrase_ids, phrases = self._find_phrases(terms, is_noun, is_excluded)
        terms[starts], is_content[starts + 1] = len(keys) + phrase_ids, False

        self._first_units = np.flatnonzero(is_content)
        self._last_units = self._first_units + np.isin(self._first_units, starts)
        words = [*keys.tolist(), *map(" ".join, keys[phrases])]
        offsets = np.searchsorted(self._first_units, scan.offsets)
        self.posts = EncodedCorpus(words, terms[self._first_units].astype(np.int32), offsets)
        counts = self.posts.count_terms() * np.append(is_noun & ~is_excluded, np.ones(len(phrases), bool))
        self.subject_counts = Counter({words[term]: counts[term] for term in np.flatnonzero(counts)})

    def _find_phrases(
        self, terms: np.ndarray, is_noun: np.ndarray, is_excluded: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the frequent pairs of words that end in a noun or are used as one.

        Return each occurrence's first unit and phrase index, and each phrase's two terms.
        """
        starts, term_counts = np.flatnonzero(self._starts_pair), np.bincount(terms)
        codes = terms[starts] * len(is_noun) + terms[starts + 1]
        pair_codes, pair_ids, counts = np.unique(codes, return_inverse=True, return_counts=True)
        pairs = np.column_stack(np.divmod(pair_codes, len(is_noun)))
        head_counts = np.bincount(pair_ids, self._follows_determiner[starts] & ~self._starts_pair[starts + 1])
        is_phrase = (is_noun[pairs[:, 1]] | (head_counts >= _MIN_PHRASE_HEAD_SHARE * counts)) & ~is_excluded[pairs].any(
            axis=1
        )
        is_phrase &= counts >= np.maximum(MIN_POSTS_PER_WORD, _MIN_PHRASE_SHARE * term_counts[pairs].mean(axis=1))
        starts, pair_ids = starts[is_phrase[pair_ids]], pair_ids[is_phrase[pair_ids]]
        is_last = np.diff(starts, append=len(terms) + 1) > 1  # of overlapping pairs, the last one has the head
        return starts[is_last], (is_phrase.cumsum() - 1)[pair_ids[is_last]], pairs[is_phrase]

    def count_spellings(self, keys: list[str], texts: list[str]) -> dict[str, list[str]]:
        """Return the spellings of some terms in `texts`: the base form, and then the others by frequency."""
        positions = np.flatnonzero(np.isin(self.posts.words, keys)[self.posts.tokens])
        columns = (
            self.posts.tokens[positions],
            np.searchsorted(self.posts.offsets, positions, "right") - 1,
            self._scan.units[self._first_units[positions], START],
            self._scan.units[self._last_units[positions], END],
        )
        counts = Counter(
            (self.posts.words[term], " ".join(texts[text][start:end].split()))
            for term, text, start, end in np.column_stack(columns).tolist()
        )
        spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for (key, spelling), count in counts.most_common():
            if count > 1 or key not in spellings:
                spellings[key].setdefault(spelling.lower(), spelling)
        return {key: sorted(items.values(), key=lambda item: item.lower() != key) for key, items in spellings.items()}


def _is_content_word(form: str, encoder: TextEncoder) -> bool:
    is_word = (len(form) > 1 or not form.isascii()) and not any(map(str.isdigit, form))
    return is_word and form not in encoder.function_words


def _merge_inflection(form: str, encoder: TextEncoder) -> str:
    """Return the lemma if the form only adds a short ending to it. A longer one often changes the sense: "booking"."""
    lemma = encoder.lemmatize(form)
    return lemma if form.startswith(lemma) and len(form) - len(lemma) <= _MAX_ENDING_LENGTH else form
