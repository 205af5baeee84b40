"""The context network: two linear recurrences over a sentence, and a small perceptron for each word.

A word's embedding and lexicon row give it a decay and a drive for each direction, and an input of its own. These
depend on the word alone, so they are computed once for each word. In each direction, state = decay · state + drive.
A negative decay lets a word reverse what came before it. The perceptron reads the two states that reach a word, and
outputs the factors and shifts that `adjustments.py` applies to the word's row.

Every row of a matrix product takes the same instructions, so a text scores identically alone and in any batch.
"""

import itertools
import threading

import numpy as np

from spacy_moodlex.context.model import ContextModel
from spacy_moodlex.context.vocabulary import FIRST_WORD, HAS_EMOTIONS, HAS_RATINGS, UNKNOWN
from spacy_moodlex.core.jit import in_place_kernel
from spacy_moodlex.core.scale import NEUTRAL
from spacy_moodlex.core.simd import (
    LANES,
    allocate_table,
    allocate_zeros,
    clip_vector,
    load_line,
    make_vector,
    multiply_add,
    pad_table,
    prefetch_line,
    store_line,
)

_TILE = 6  # rows of a product that are held in registers
_BLOCK_WORDS = 96  # the perceptron runs once this many words wait, so that their states stay in the cache
_MAX_OUTPUT = 8.0
_PREFETCH_WORDS = 8  # how far ahead a word's row is requested, because a rare word's is in no cache
_PAGE_WORDS = 32  # consecutive word ids whose rows are computed together, when one of them first occurs
_MAX_BATCH_PAGES = 8  # computed at once, which bounds the temporary arrays
_USUAL_SENTENCE_WORDS = 160  # a longer sentence needs buffers of its own


class Network:
    """Runs a `ContextModel`. It can be called from several threads."""

    def __init__(self, model: ContextModel) -> None:
        self._model = model
        self._word_layers = pad_table(model.word_hidden), pad_table(model.word_output)
        self._layers = tuple(map(pad_table, (model.first, model.second, model.output)))
        self._has_outputs = np.concatenate([np.arange(FIRST_WORD) == UNKNOWN, model.kinds & HAS_EMOTIONS > 0])
        self._is_page_ready = np.zeros(len(model.embeddings) // _PAGE_WORDS + 1, bool)
        self._word_table = allocate_table(len(model.embeddings), model.word_output.shape[1])
        self._lock, self._thread_state = threading.Lock(), threading.local()

    def compute_outputs(self, word_ids: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each position's row in the outputs, and the outputs. Function words have row 0, which is zeros."""
        rows = np.empty(len(word_ids), np.int32)
        with self._lock:
            row_count, longest, is_ready = _assign_rows(word_ids, offsets, self._has_outputs, self._is_page_ready, rows)
            if not is_ready:
                pages = word_ids // _PAGE_WORDS
                missing_pages = sorted(set(pages[~self._is_page_ready[pages]].tolist()))
                for batch in itertools.batched(missing_pages, _MAX_BATCH_PAGES, strict=False):
                    self._compute_pages(np.array(batch))
        buffers = self._get_thread_buffers() if longest <= _USUAL_SENTENCE_WORDS else self._allocate_buffers(longest)
        outputs = np.empty((row_count + _TILE, LANES), np.float32)
        _run_network(word_ids, offsets, rows, self._word_table, *self._layers, *buffers, outputs)
        return rows, outputs[:row_count]

    def _allocate_buffers(self, longest: int) -> list[np.ndarray]:
        """Return a table for the inputs of each layer, for sentences of up to `longest` words."""
        first, second, _ = self._layers
        widths = len(first) - 1, first.shape[1], second.shape[1]
        return [allocate_zeros(_BLOCK_WORDS + longest + _TILE + 1, width) for width in widths]

    def _get_thread_buffers(self) -> list[np.ndarray]:
        if not hasattr(self._thread_state, "buffers"):
            self._thread_state.buffers = self._allocate_buffers(_USUAL_SENTENCE_WORDS)
        return self._thread_state.buffers

    def _compute_pages(self, pages: np.ndarray) -> None:
        word_ids = (pages[:, None] * _PAGE_WORDS + np.arange(_PAGE_WORDS)).ravel()
        word_ids = word_ids[word_ids < len(self._word_table)]
        model, rows = self._model, (word_ids - FIRST_WORD).clip(min=0)
        kinds = (model.kinds[rows] * (word_ids >= FIRST_WORD))[:, None]
        has_ratings, has_emotions = kinds & HAS_RATINGS > 0, kinds & HAS_EMOTIONS > 0
        columns = [
            model.embeddings[word_ids] / model.levels,
            np.where(has_emotions, 2 * np.sqrt(model.probabilities[rows]), 0),
            np.where(has_ratings, (model.ratings[rows] - NEUTRAL) / 2, 0),
            has_ratings,
            has_emotions,
        ]
        values = allocate_zeros(len(word_ids) + _TILE, len(model.word_hidden) - 1)
        values[: len(word_ids), : len(model.word_hidden) - 1] = np.hstack(columns, dtype=np.float32)
        for layer, low in zip(self._word_layers, (0.0, -np.inf), strict=True):
            inputs, values = values, allocate_zeros(len(values), layer.shape[1])
            _apply_layer(inputs, layer, values, len(word_ids), False, low, np.inf)
        state_size = len(model.first) - 1  # of both directions
        decay = values[:, :state_size] = np.tanh(values[:, :state_size])
        values[:, state_size : 2 * state_size] *= 1 - decay**2  # which bounds the state
        self._word_table[word_ids] = values[: len(word_ids)]
        self._is_page_ready[pages] = True


@in_place_kernel
def _assign_rows(
    word_ids: np.ndarray, offsets: np.ndarray, has_outputs: np.ndarray, is_page_ready: np.ndarray, rows: np.ndarray
) -> tuple[int, int, bool]:
    """Write each position's output row. Return the row count, the longest sentence and whether all pages are ready."""
    row_count, longest, is_ready = 1, 0, True
    for i in range(len(word_ids)):
        word_id = np.uint64(word_ids[i])
        rows[i] = row_count * has_outputs[word_id]
        row_count += has_outputs[word_id]
        is_ready &= is_page_ready[word_id // np.uint64(_PAGE_WORDS)]
    for sentence in range(len(offsets) - 1):
        longest = max(longest, offsets[sentence + 1] - offsets[sentence])
    return row_count, longest, is_ready


@in_place_kernel
def _apply_layer(
    inputs: np.ndarray, layer: np.ndarray, outputs: np.ndarray, row_count: int, adds: bool, low: float, high: float
) -> None:
    """Set `outputs` to `inputs` @ weights + bias, clipped. With `adds`, its present values replace the bias.

    Both arrays need `_TILE` spare rows.
    """
    input_count, n = len(layer) - 1, layer.shape[1] // LANES
    lows, highs = make_vector(low), make_vector(high)
    for part in range(n):
        for row in range(0, row_count, _TILE):
            line, r = row * n + part, np.uint64(row)
            if adds:
                a, b, c = load_line(outputs, line), load_line(outputs, line + n), load_line(outputs, line + 2 * n)
                d, e = load_line(outputs, line + 3 * n), load_line(outputs, line + 4 * n)
                f = load_line(outputs, line + 5 * n)
            else:
                a = b = c = d = e = f = load_line(layer, input_count * n + part)
            for k in range(input_count):
                weights = load_line(layer, k * n + part)
                a = multiply_add(weights, make_vector(inputs[r, k]), a)
                b = multiply_add(weights, make_vector(inputs[r + np.uint64(1), k]), b)
                c = multiply_add(weights, make_vector(inputs[r + np.uint64(2), k]), c)
                d = multiply_add(weights, make_vector(inputs[r + np.uint64(3), k]), d)
                e = multiply_add(weights, make_vector(inputs[r + np.uint64(4), k]), e)
                f = multiply_add(weights, make_vector(inputs[r + np.uint64(5), k]), f)
            for i, total in enumerate((a, b, c, d, e, f)):
                store_line(outputs, line + i * n, clip_vector(total, lows, highs))


@in_place_kernel
def _run_network(
    word_ids: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    word_table: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    output: np.ndarray,
    states: np.ndarray,
    hidden: np.ndarray,
    reduced: np.ndarray,
    outputs: np.ndarray,
) -> None:
    state_lines, hidden_lines = (len(first) - 1) // LANES, first.shape[1] // LANES
    table_lines = word_table.shape[1] // LANES
    spare_row = len(states) - 1  # takes the states of words that have no outputs
    store_line(outputs, 0, make_vector(0.0))
    # numba would compile `_apply_layer` again for each integer or boolean literal among its arguments.
    first_row, waiting = np.int64(1), np.int64(0)
    for sentence in range(len(offsets) - 1):
        start, end = np.uint64(offsets[sentence]), np.uint64(offsets[sentence + 1])
        for i in range(start, end):
            next_word_id = word_ids[min(np.int64(i) + _PREFETCH_WORDS, len(word_ids) - 1)]  # type: ignore[call-overload]
            for part in range(table_lines):
                prefetch_line(word_table, next_word_id * table_lines + part)
            source = word_ids[i] * table_lines + 2 * state_lines
            target = (rows[i] - first_row if rows[i] else spare_row) * hidden_lines
            waiting += rows[i] > 0
            for part in range(hidden_lines):
                store_line(hidden, target + part, load_line(word_table, source + part))
        for part in range(state_lines // 2):
            left, right, other_part = make_vector(0.0), make_vector(0.0), part + state_lines // 2
            for i in range(start, end):
                j = start + end - np.uint64(1) - i
                store_line(states, (rows[i] - first_row if rows[i] else spare_row) * state_lines + part, left)
                store_line(states, (rows[j] - first_row if rows[j] else spare_row) * state_lines + other_part, right)
                line = word_ids[i] * table_lines + part
                left = multiply_add(load_line(word_table, line), left, load_line(word_table, line + state_lines))
                line = word_ids[j] * table_lines + other_part
                right = multiply_add(load_line(word_table, line), right, load_line(word_table, line + state_lines))
        if waiting >= _BLOCK_WORDS or sentence == len(offsets) - 2:
            _apply_layer(states, first, hidden, waiting, np.True_, 0.0, np.inf)
            _apply_layer(hidden, second, reduced, waiting, np.False_, 0.0, np.inf)
            _apply_layer(reduced, output, outputs[first_row:], waiting, np.False_, -_MAX_OUTPUT, _MAX_OUTPUT)
            first_row, waiting = first_row + waiting, np.int64(0)
