"""Reading corpora, norms, seeds and mood trees, and writing results."""

lazy from spacy_moodlex.io.atomic import write_directory_atomically, write_file_atomically
lazy from spacy_moodlex.io.authors import find_author_column
lazy from spacy_moodlex.io.corpus import Corpus, open_corpus
lazy from spacy_moodlex.io.dates import find_date_format, read_dates
lazy from spacy_moodlex.io.files import ReadOptions
lazy from spacy_moodlex.io.mapping import read_mapping
lazy from spacy_moodlex.io.norms import read_norms
lazy from spacy_moodlex.io.output import open_writer, write_table
lazy from spacy_moodlex.io.overrides import read_overrides
lazy from spacy_moodlex.io.seeds import read_seeds
lazy from spacy_moodlex.io.tags import read_tags
lazy from spacy_moodlex.io.targets import read_targets
lazy from spacy_moodlex.io.tree import read_tree

__all__ = [
    "Corpus",
    "ReadOptions",
    "find_author_column",
    "find_date_format",
    "open_corpus",
    "open_writer",
    "read_dates",
    "read_mapping",
    "read_norms",
    "read_overrides",
    "read_seeds",
    "read_tags",
    "read_targets",
    "read_tree",
    "write_directory_atomically",
    "write_file_atomically",
    "write_table",
]
