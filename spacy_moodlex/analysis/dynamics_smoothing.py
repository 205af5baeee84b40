"""Gaussian kernel smoothing of the scores of texts' segments, as kernels over arrays."""

from typing import NamedTuple

import numpy as np

from spacy_moodlex.core.jit import kernel

_CUTOFF = 3.5  # the standard deviations at which the kernel is truncated


class Segments(NamedTuple):
    """The sentences of a batch, with long ones divided. Positions count words from the start of the batch."""

    centers: np.ndarray  # ascending
    word_counts: np.ndarray
    values: np.ndarray  # (segments, scores); NaN without evidence


class Windows(NamedTuple):
    """The kernel at each point of an arc, and the range of segments that it covers."""

    centers: np.ndarray
    sigmas: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def make_windows(segments: Segments, centers: np.ndarray, sigmas: np.ndarray, bounds: np.ndarray) -> Windows:
    """Return kernels that stay within `bounds`, the (2, points) range of segments of each point's text."""
    starts, ends = np.searchsorted(segments.centers, [centers - _CUTOFF * sigmas, centers + _CUTOFF * sigmas])
    return Windows(centers, sigmas, np.maximum(starts, bounds[0]), np.minimum(ends, bounds[1]))


@kernel
def _compute_weight(segments: Segments, segment: int, center: float, sigma: float) -> float:
    return segments.word_counts[segment] * np.exp(-0.5 * ((segments.centers[segment] - center) / sigma) ** 2)


@kernel
def smooth_segments(segments: Segments, windows: Windows) -> np.ndarray:
    """Return (3, points, scores): weighted means, their sandwich standard errors, and the degrees of freedom."""
    score_count = segments.values.shape[1]
    result, sums = np.full((3, len(windows.centers), score_count), np.nan), np.empty((score_count, 5))
    for point in range(len(windows.centers)):
        sums[:] = 0
        for segment in range(windows.starts[point], windows.ends[point]):
            weight = _compute_weight(segments, segment, windows.centers[point], windows.sigmas[point])
            for k in range(score_count):
                value = segments.values[segment, k]
                if not np.isnan(value):
                    sums[k, 0] += weight
                    sums[k, 1] += weight * value
                    sums[k, 2] += weight**2
                    sums[k, 3] += weight**2 * value
                    sums[k, 4] += weight**2 * value**2
        for k in range(score_count):
            mean = sums[k, 1] / sums[k, 0]
            result[0, point, k] = mean
            effective_count = sums[k, 0] ** 2 / sums[k, 2]
            if effective_count >= 2:
                variance = max(sums[k, 4] - 2 * mean * sums[k, 3] + mean**2 * sums[k, 2], 0.0) / sums[k, 0] ** 2
                result[1, point, k] = np.sqrt(variance * effective_count / (effective_count - 1))
                result[2, point, k] = effective_count - 1
    return result


@kernel
def find_peak_segments(
    segments: Segments, windows: Windows, peaks: np.ndarray, signs: np.ndarray, baselines: np.ndarray
) -> np.ndarray:
    """Return the segment that contributes most to each peak, a row of `peaks` with a point and a score's index."""
    result = np.empty(len(peaks), np.int64)
    for i in range(len(peaks)):
        point, k, largest = peaks[i, 0], peaks[i, 1], -np.inf
        for segment in range(windows.starts[point], windows.ends[point]):
            weight = _compute_weight(segments, segment, windows.centers[point], windows.sigmas[point])
            contribution = signs[i] * weight * (segments.values[segment, k] - baselines[i])
            if contribution > largest + 1e-6:  # rounding error, which depends on the batch, must not break a tie
                result[i], largest = segment, contribution
    return result
