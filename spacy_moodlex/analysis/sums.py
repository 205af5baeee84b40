"""Sparse tables of sums that merge across blocks, so that a comparison keeps no post."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

type Label = tuple[str, ...]  # a cell's value in each grouping column

_ITEM_BITS = 48  # a key is a label's index above an item
_ITEM_MASK = (1 << _ITEM_BITS) - 1


class Cells(NamedTuple):
    """The assignment of rows to labels."""

    codes: np.ndarray  # each row's index in `labels`
    labels: list[Label]


class Sums(NamedTuple):
    """A row of sums for each distinct (label, item). An item is a bucket, a term or an author."""

    cells: Cells
    items: np.ndarray
    rows: np.ndarray


def _pack_keys(codes: np.ndarray, items: np.ndarray) -> np.ndarray:
    return codes.astype(np.int64) << _ITEM_BITS | items.astype(np.int64) & _ITEM_MASK


def sum_rows(indices: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Return `count` rows, where row `i` is the sum of the `rows` whose index is `i`."""
    return sparse.csc_array((np.ones(len(rows)), indices, np.arange(len(rows) + 1)), (count, len(rows))) @ rows


def sum_by_key(cells: Cells, items: np.ndarray, rows: np.ndarray) -> Sums:
    """Sum the rows that share a label and an item."""
    keys, inverse = np.unique(_pack_keys(cells.codes, items), return_inverse=True)
    return Sums(Cells(keys >> _ITEM_BITS, cells.labels), keys & _ITEM_MASK, sum_rows(inverse, rows, len(keys)))


class SumTable:
    """An accumulator of `Sums` that stores only the (label, item) pairs that occur."""

    def __init__(self) -> None:
        self.labels: dict[Label, int] = {}
        self._keys = np.empty(0, np.int64)  # sorted
        self._row_indices = np.empty(0, np.int32)  # of each key; the rows are large, so they are never reordered
        self._rows = np.empty((0, 0))

    def add_sums(self, sums: Sums) -> None:
        """Add a block's sums to the totals."""
        codes = np.array([self.labels.setdefault(label, len(self.labels)) for label in sums.cells.labels], np.int64)
        keys = _pack_keys(codes[sums.cells.codes], sums.items)
        order = np.argsort(keys)
        keys = keys[order]
        positions = np.searchsorted(self._keys, keys)
        is_new = positions == np.searchsorted(self._keys, keys, "right")
        new_indices = len(self._keys) + np.arange(is_new.sum())
        self._keys = np.insert(self._keys, positions[is_new], keys[is_new])
        self._row_indices = np.insert(self._row_indices, positions[is_new], new_indices)
        self._rows.resize((len(self._keys), sums.rows.shape[1]), refcheck=False)
        self._rows[self._row_indices[np.searchsorted(self._keys, keys)]] += sums.rows[order]

    def to_sums(self) -> Sums:
        """Return all the totals."""
        cells = Cells(self._keys >> _ITEM_BITS, list(self.labels))
        return Sums(cells, self._keys & _ITEM_MASK, self._rows[self._row_indices])

    def pool_labels(self, labels: Iterable[Label]) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct items of some labels, and each item's sums over those labels."""
        codes = np.array(sorted(self.labels[label] for label in labels), np.int64)
        bounds = (np.searchsorted(self._keys, bound << _ITEM_BITS) for bound in (codes, codes + 1))
        positions = np.concatenate(list(map(np.arange, *bounds, strict=True)))
        items, inverse = np.unique(self._keys[positions] & _ITEM_MASK, return_inverse=True)
        return items, sum_rows(inverse, self._rows[self._row_indices[positions]], len(items))
