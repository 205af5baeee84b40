"""The language-specific inputs of a fit."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from spacy_moodlex.core.privacy import NameRules
from spacy_moodlex.core.seeds import Seeds
from spacy_moodlex.ealda.lexicon import Lexicon

type VectorLookup = Callable[[list[str]], np.ndarray]


@dataclass(frozen=True)
class LanguageResources:
    """What is known about a language before a fit. All words are in normal form.

    Parameters
    ----------
    default_seeds : Seeds
        The emotions and seeds of a fit that is given neither seeds nor labels.
    general_lexicon : Lexicon, optional
        The prior for emotions of the same name.
    ignored_words : Collection[str]
        Words that are not sampled unless they are seeds, such as function words.
    protected_words : Collection[str]
        Words that are not learned unless they are seeds, such as names and identity terms.
    lookup_vectors : callable, optional
        Maps a list of words to a row for each, zero for an unknown word. The vectors extend the seeds.
    lemmatize : callable
        Maps a word to its lemma.
    dictionary_words : Sequence[str]
        A public word list. The seeds' variants in it are entries even if the corpus lacks them.
    name_rules : NameRules, optional
        If given, words that the corpus uses as names are not learned.
    """

    default_seeds: Seeds = field(default_factory=dict)
    general_lexicon: Lexicon | None = None
    ignored_words: Collection[str] = ()
    protected_words: Collection[str] = ()
    lookup_vectors: VectorLookup | None = None
    lemmatize: Callable[[str], str] = str
    dictionary_words: Sequence[str] = ()
    name_rules: NameRules | None = None
