"""Finding a table's entries in a scan, with their context: from the context model, or from the cue rules."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spacy_moodlex.context.adjustments import FOREIGN, NO_ENTRY, UnitContext, resolve_terms
from spacy_moodlex.context.model import ContextModel
from spacy_moodlex.context.network import Network
from spacy_moodlex.context.vocabulary import FIRST_WORD, HAS_EMOTIONS
from spacy_moodlex.core.matches import Matches
from spacy_moodlex.text.encoder import TextEncoder
from spacy_moodlex.text.matcher import Matcher
from spacy_moodlex.text.matching import Terms
from spacy_moodlex.text.scanner import Scan
from spacy_moodlex.text.sequences import Sequences, build_sequences


class _NetworkResult(NamedTuple):
    terms: Terms  # of the model's own words
    sequences: Sequences
    position_rows: np.ndarray
    outputs: np.ndarray
    factors: np.ndarray
    emphasis: np.ndarray  # all ones


class _NetworkRunner:
    """Runs a context model on scans, once for all the scorers that share it. It reads `hidden_words` as unknown."""

    def __init__(self, encoder: TextEncoder, model: ContextModel, hidden_words: frozenset[str]) -> None:
        self._matcher = encoder.make_context_matcher(model.words, np.ones(len(model.words), bool))
        self._network, self.kinds = Network(model), model.kinds.copy()
        if hidden_words:
            is_hidden = np.array([word in hidden_words for word in model.words])
            self.kinds[is_hidden & (model.kinds & HAS_EMOTIONS > 0)] = 0

    def run_network(self, scan: Scan) -> _NetworkResult:
        if self not in scan.results:
            terms = self._matcher.match_terms(scan)
            sequences = build_sequences(terms, scan.offsets, self.kinds)
            rows, outputs = self._network.compute_outputs(sequences.word_ids, sequences.offsets)
            emphasis = np.empty(len(scan.units), np.float32)
            emphasis.fill(1)  # `np.ones` is several times slower for one text
            scan.results[self] = _NetworkResult(terms, sequences, rows, outputs, np.exp(outputs), emphasis)
        return scan.results[self]


_get_shared_runner = lru_cache(maxsize=32)(_NetworkRunner)


class TableMatcher:
    """Matches a table, whose `values` are NaN for a word that is no entry.

    `extends_bundled` says that it is the table that the model was trained on, or a fit of that.
    """

    def __init__(
        self,
        encoder: TextEncoder,
        words: Sequence[str],
        values: np.ndarray,
        model: ContextModel | None,
        extends_bundled: bool,
        overridden: frozenset[str],
    ) -> None:
        is_entry = ~np.isnan(values[:, 0])
        self._runner = _get_shared_runner(encoder, model, overridden) if model else None
        self._applies_cues = model is None or not extends_bundled
        self._native_ids = np.where(is_entry, FOREIGN, NO_ENTRY).astype(np.int32)
        self._matcher: Matcher | None = None
        if model is None or not extends_bundled:
            self._matcher = encoder.make_matcher(words, is_entry)
            return
        if model.words[: len(words)] == words and not overridden:  # the model's own matches serve
            rows = np.arange(len(words))
        else:
            self._matcher = encoder.make_context_matcher(words, np.ones(len(words), bool))
            index = {word: row for row, word in enumerate(model.words) if word not in overridden}
            rows = np.array([index.get(word, -1) for word in words])
        is_native = is_entry & (rows >= 0) & ~np.isnan(model.probabilities[rows, 0])
        self._native_ids[is_native] = FIRST_WORD + rows[is_native]
        self._native_ids = np.pad(self._native_ids, (0, len(model.words)), constant_values=NO_ENTRY)

    def match_scan(self, scan: Scan) -> tuple[Matches, np.ndarray, UnitContext | None]:
        """Return the matches, each unit's traits, and the context model's result if there is a model."""
        if self._runner is None:
            assert self._matcher is not None
            terms = self._matcher.match_terms(scan)
            return self._matcher.apply_cues(terms, scan.offsets), terms.traits, None
        result = self._runner.run_network(scan)
        terms, emphasis = result.terms, result.emphasis
        if self._matcher:
            terms = self._matcher.match_terms(scan)
            if self._applies_cues:  # for the modifiers; the network's reversals replace the rules' negation
                emphasis = self._matcher.apply_cues(terms, scan.offsets).emphasis
        word_ids, _, positions, sentence_offsets = result.sequences
        size = len(positions)
        entries, flags = np.empty(size, np.int32), np.empty(size, np.uint8)
        rows = np.empty(size, np.int32), np.empty(size, np.int32)
        network_arrays = word_ids, positions, result.position_rows, result.outputs
        resolve_terms(terms.entries, terms.flags, self._native_ids, *network_arrays, entries, flags, *rows)
        context = UnitContext(*rows, result.outputs, result.factors, sentence_offsets)
        return Matches(scan.offsets, entries, flags, emphasis), terms.traits, context
