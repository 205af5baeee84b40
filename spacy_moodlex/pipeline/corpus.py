"""`moodlex.Corpus.v1`: a corpus file of any kind that the commands read, as a reader for spaCy's configs."""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import get_present_tags
lazy from spacy_moodlex.io.authors import find_author_column
lazy from spacy_moodlex.io.corpus import open_corpus
lazy from spacy_moodlex.io.tags import read_tags

BLOCK_SIZE = 10_000  # posts that are read at once

CorpusReader = Callable[[Language], Iterable[Example]]
type Block = tuple[list[Any], list[Any]]  # texts, and each one's tags


class TaggedCorpus:
    """Not a dataclass: spaCy would turn one into a dict on its way to `initialize`."""

    def __init__(
        self, path: str | Path, text: str | None, label: str | None, header: str | None, author: str | bool
    ) -> None:
        self.path, self.text, self.label, self.header, self.author = path, text, label, header, author

    def read_authors(self) -> Iterator[Any] | None:
        """Return each post's author, or None if the corpus has no such column or `author` is False."""
        corpus = open_corpus(self.path, text=self.text, header=self.header)
        if isinstance(self.author, str):
            column = corpus.resolve_column(self.author, "author")
        elif not (self.author and (column := find_author_column(corpus.columns) or "")):
            return None
        return (author for batch in corpus.iter_batches([column]) for author in batch[column].to_pylist())

    def iter_blocks(self) -> Iterator[Block]:
        corpus = open_corpus(self.path, text=self.text, header=self.header)
        label = corpus.resolve_column(self.label, "label") if self.label else None
        for batch in corpus.iter_batches([corpus.text, *filter(None, [label])]):
            yield batch[corpus.text].to_pylist(), read_tags(batch[label]).to_lists() if label else [[]] * len(batch)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        names = sorted({tag for _, tags in self.iter_blocks() for post_tags in tags for tag in post_tags})
        for texts, tags in self.iter_blocks():
            for text, post_tags in zip(texts, tags, strict=True):
                cats = {name: float(name in post_tags) for name in names} if post_tags else {}
                yield Example.from_dict(nlp.make_doc(text or ""), {"cats": cats})


@registry.readers("moodlex.Corpus.v1")
def make_corpus(
    path: str | Path | None,
    text: str | None = None,
    label: str | None = None,
    header: str | None = None,
    author: str | bool = True,
) -> CorpusReader:
    if not path:
        raise MoodlexError("The config names no corpus; give one, as in --paths.corpus FILE.")
    return TaggedCorpus(path, text or None, label or None, header or None, author or False)


def iter_tagged_blocks(corpus: CorpusReader, nlp: Language) -> Iterator[Block]:
    """Any reader's posts. Their tags are the `cats` that are present."""
    if isinstance(corpus, TaggedCorpus):
        yield from corpus.iter_blocks()
        return
    # The reader gets a separate pipeline, or every word of the corpus would be saved in this one's string store.
    docs = (example.reference for example in corpus(type(nlp)()))
    for block in batched(docs, BLOCK_SIZE, strict=False):
        yield [doc.text for doc in block], [get_present_tags(doc.cats) for doc in block]
