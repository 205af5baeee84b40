"""Encode the training and evaluation texts as word ids, through the text layer that scores at run time."""

import itertools
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import srsly
import typer
from sources import EMOTIONS, LABEL_DIRECTORY, Source, make_source, read_english_sources, read_translated_sources
from vocabulary import Vocabulary, build_english_vocabulary, build_vocabulary, is_symbol

from spacy_moodlex.context.vocabulary import FIRST_WORD
from spacy_moodlex.core.matches import NEGATED
from spacy_moodlex.data import load_tables
from spacy_moodlex.text import Cues
from spacy_moodlex.text.matcher import Matcher
from spacy_moodlex.text.sequences import build_sequences

PROJECTS = Path(__file__).parent.parent.parent
sys.path.append(str(PROJECTS / "benchmarks/scripts"))
from corpora import Data  # noqa: E402

SPECIAL_WORDS = ["", ",", "."]  # UNKNOWN, PAUSE, and the end of a sentence
END = len(SPECIAL_WORDS) - 1


def read_evaluation_sources(data: Path, languages: list[str]) -> list[Source]:
    """Return the benchmarks' texts, which are scored and never trained on. Their labels are the gold values."""
    if languages:
        table = pd.read_csv(data / "brighter/texts.csv.gz")
        groups = table[table.index % 2 == 0].groupby("language")
        return [
            make_source(f"dev/brighter_{code}", code, rows.text, rows[list(EMOTIONS)] == 1) for code, rows in groups
        ]
    emotion_tasks, rating_tasks = Data(data).load_emotion_tasks("dev"), Data(data).load_rating_tasks("dev")
    return [
        *(make_source(f"dev/{name}", "en", task.test, task.gold) for name, task in emotion_tasks.items()),
        *(
            make_source(f"dev/{name}_ratings", "en", texts, **ratings)
            for name, (texts, ratings) in rating_tasks.items()
        ),
    ]


def add_affirmations(cues: Cues) -> Cues:
    """Add the phrases whose negator negates nothing, so that the network learns them from the rules' labels."""
    phrases = json.loads((LABEL_DIRECTORY / "en/affirmations.json").read_text("utf-8"))
    return replace(cues, modifiers=(*cues.modifiers, *((phrase, 1.0) for phrase in phrases)))


class CorpusEncoder:
    """Numbers the words of all languages, after SPECIAL_WORDS."""

    def __init__(self, vocabularies: dict[str, Vocabulary]) -> None:
        self.vocabularies = vocabularies
        self.words = [*SPECIAL_WORDS, *(word for vocabulary in vocabularies.values() for word in vocabulary.words)]
        sizes = [len(vocabulary.words) for vocabulary in vocabularies.values()]
        self.starts = dict(zip(vocabularies, np.cumsum([len(SPECIAL_WORDS), *sizes]).tolist(), strict=False))

    def encode_source(self, source: Source) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the tokens, with END after each sentence; whether the rules negate each; and each text's length."""
        vocabulary = self.vocabularies[source.language]
        encoder, all_words = vocabulary.encoder, np.ones(len(vocabulary.words), bool)
        scan = encoder.scan_texts(source.texts)
        terms = encoder.make_context_matcher(vocabulary.words, all_words).match_terms(scan)
        word_ids, offsets, positions, _ = build_sequences(terms, scan.offsets, vocabulary.kinds.astype(np.uint8))
        first_units = np.unique(np.append(positions, -1), return_index=True)[1][1:]
        tokens = np.where(word_ids >= FIRST_WORD, word_ids - FIRST_WORD + self.starts[source.language], word_ids)
        negated = (
            Matcher([], all_words[:0], add_affirmations(encoder.normalized_cues), str)(scan).flags[first_units]
            & NEGATED
            > 0
        )
        texts = np.searchsorted(scan.offsets, first_units, "right") - 1
        lengths = np.bincount(np.append(texts, texts[offsets[:-1]]), minlength=len(source.texts))
        return np.insert(tokens, offsets[1:], END), np.insert(negated, offsets[1:], False), lengths

    def compute_aliases(self) -> np.ndarray:
        """Return the id whose input each word shares: its own, its counterpart's, or the English one of a symbol."""
        aliases, english = np.arange(len(self.words)), self.vocabularies["en"]
        english_ids = {word: self.starts["en"] + i for i, word in enumerate(english.words)}
        for language, vocabulary in self.vocabularies.items():
            for i, word in enumerate(vocabulary.words, self.starts[language]):
                if word in vocabulary.aliases or is_symbol(word):
                    aliases[i] = english_ids.get(vocabulary.aliases.get(word, word), i)
        return aliases


def main(
    data: Path, output: Path, languages: str = typer.Argument("", help="Codes other than en, with commas.")
) -> None:
    codes = list(filter(None, languages.split(",")))
    sources = read_english_sources(data) + (read_translated_sources(data, codes) if codes else [])
    gender_pairs = srsly.read_yaml(PROJECTS / "english_tables/labels/protected.yml")["pairs"].split()
    vocabularies = {"en": build_english_vocabulary(gender_pairs)}
    for code in codes:
        written, *subtitles = (source.texts for source in sources if source.language == code)
        vocabularies[code] = build_vocabulary(code, written, list(itertools.chain(*subtitles)), vocabularies["en"])
    sources += [source for source in read_evaluation_sources(data, codes) if source.language in vocabularies]

    encoder = CorpusEncoder(vocabularies)
    tokens, negated, lengths = map(np.concatenate, zip(*map(encoder.encode_source, sources), strict=True))
    source_names = list(dict.fromkeys(source.name for source in sources))
    sizes = [len(source.texts) for source in sources]

    def concatenate_field(name: str, fill: float) -> np.ndarray:
        values = np.concatenate([getattr(vocabulary, name) for vocabulary in vocabularies.values()])
        return np.concatenate([np.full((len(SPECIAL_WORDS), *values.shape[1:]), fill, values.dtype), values])

    header = {"words": encoder.words, "starts": encoder.starts, "sources": source_names}
    output.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        output,
        header=np.frombuffer(json.dumps(header, ensure_ascii=False).encode(errors="replace"), np.uint8),
        kinds=concatenate_field("kinds", 0).astype(np.uint8),
        is_content=concatenate_field("is_content", 0),
        rows=concatenate_field("rows", np.nan).astype(np.float32),
        protected=concatenate_field("protected", 0).astype(np.float32),
        alias_shifts=(encoder.compute_aliases() - np.arange(len(encoder.words))).astype(np.int32),
        modifier_strengths=concatenate_field("modifier_strengths", 0).astype(np.float32),
        is_segmenting=concatenate_field("is_segmenting", 0),
        alpha=load_tables("en").alpha,
        tokens=tokens.astype(np.int32),
        negated=negated,
        lengths=lengths.astype(np.int32),
        text_sources=np.repeat([source_names.index(source.name) for source in sources], sizes).astype(np.uint8),
        text_languages=np.repeat([list(vocabularies).index(source.language) for source in sources], sizes).astype(
            np.uint8
        ),
        labels=np.concatenate([source.labels for source in sources]),
    )
    print(f"Encoded {len(lengths):,} texts, {len(tokens):,} tokens and {len(encoder.words):,} words.")


if __name__ == "__main__":
    typer.run(main)
