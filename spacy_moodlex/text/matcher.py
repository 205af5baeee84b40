"""The index of a table's words and of the cues, for the matching kernels."""

import threading
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from spacy_moodlex.core.matches import Matches
from spacy_moodlex.text import matching
from spacy_moodlex.text.cues import Cues
from spacy_moodlex.text.scanner import GrowingTable, Scan


class Matcher:
    """Finds a table's entries in a scan.

    `words` and `cues` are in normal form. Where `rated` is false, the word is known to have no entry.
    Any other word is looked up again by its lemma.
    """

    def __init__(self, words: Sequence[str], rated: np.ndarray, cues: Cues, lemmatize: Callable[[str], str]) -> None:
        self._lemmatize = lemmatize
        self._entries = dict.fromkeys(cues.function_words, -1)  # so that "does" is never the plural of "doe"
        self._entries.update(zip(words, np.where(rated, np.arange(len(words)), -1).tolist(), strict=True))
        self._scope = float(cues.scope)
        self._build_trie([word for word in words if " " in word and self._entries[word] >= 0], cues)
        self._forms: list[str] = []
        self._rows = GrowingTable(2)
        self._lock = threading.Lock()

    def _build_trie(self, phrases: list[str], cues: Cues) -> None:
        self._node_ids = {"": 0}  # by the words that lead to it
        edges: list[tuple[int, int, int]] = []
        roles: dict[int, Iterable[str]] = {
            0: phrases,
            matching.NEGATOR: cues.negators,
            matching.TRAILING_NEGATOR: cues.trailing_negators,
            matching.CLAUSE_WORD: cues.clause_words,
            matching.MODIFIER: dict(cues.modifiers),
            matching.FUNCTION_WORD: cues.function_words,
        }

        def add_node(phrase: str) -> int:
            if phrase not in self._node_ids:
                node = self._node_ids[phrase] = len(self._node_ids)
                start, _, word = phrase.rpartition(" ")
                if start:
                    edges.append((add_node(start), add_node(word), node))
            return self._node_ids[phrase]

        members = {role: [add_node(phrase) for phrase in group] for role, group in roles.items()}
        table = np.array(sorted(edges), np.int32).reshape(-1, 3)
        self._edges = table[:, 1:].copy()
        self._nodes = np.zeros((len(self._node_ids), 4), np.int32)
        self._nodes[:, matching.NODE_ENTRY] = [self._entries.get(phrase, -1) for phrase in self._node_ids]
        for role, nodes in members.items():
            self._nodes[nodes, matching.ROLES] |= role
        bounds = np.searchsorted(table[:, 0], np.arange(len(self._nodes) + 1))
        self._nodes[:, matching.FIRST_EDGE], self._nodes[:, matching.N_EDGES] = bounds[:-1], np.diff(bounds)
        self._strengths = np.ones(len(self._nodes))
        self._strengths[members[matching.MODIFIER]] = list(dict(cues.modifiers).values())

    def _lookup_forms(self, forms: list[str]) -> np.ndarray:
        """The entry and node of every form, computed once for each."""
        with self._lock:
            if forms is not self._forms:
                self._rows, self._forms = GrowingTable(2), forms
            if self._rows.size < len(forms):
                cells: list[int] = []
                for form in forms[self._rows.size :]:
                    word = form if form in self._entries else self._lemmatize(form)
                    cells += self._entries.get(word, -1), self._node_ids.get(form) or self._get_phrase_node(word)
                self._rows.append_rows(cells)
            return self._rows.array

    def _get_phrase_node(self, word: str) -> int:
        """An inflection may stand for its lemma in a phrase, but takes no cue's role from it."""
        node = self._node_ids.get(word, 0)
        return 0 if node and self._nodes[node, matching.ROLES] else node

    def match_terms(self, scan: Scan) -> matching.Terms:
        """Find the leftmost longest entries and cues."""
        forms, size = self._lookup_forms(scan.forms), len(scan.units)
        terms = matching.Terms(
            np.empty(size, np.int32), np.empty(size, np.uint8), np.empty(size, np.int32), np.empty(size, np.int32)
        )
        matching.match_phrases(scan.units, scan.offsets, forms, self._nodes, self._edges, *terms)
        return terms

    def apply_cues(self, terms: matching.Terms, offsets: np.ndarray) -> Matches:
        """Mark negation and emphasis by the cue rules. The arrays of `terms` are modified in place."""
        emphasis = matching.apply_cues(*terms, offsets, self._nodes, self._strengths, self._scope)
        return Matches(offsets, terms.entries, terms.flags, emphasis)

    def __call__(self, scan: Scan) -> Matches:
        return self.apply_cues(self.match_terms(scan), scan.offsets)
