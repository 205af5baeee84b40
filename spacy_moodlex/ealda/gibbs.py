"""The collapsed Gibbs kernels of EaLDA (Yang et al. 2014, section 3.2), over one block of posts.

Every table comes from `simd`, with a column for each topic: the emotions first, then the others.
"""

import math

import numpy as np

from spacy_moodlex.core.jit import kernel
from spacy_moodlex.core.simd import load_line, prefetch_line, sample_column, store_line

# Knuth's 64-bit linear congruential generator, of which only the top 23 bits are used.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_SHIFT, _SCALE = np.uint64(41), np.float32(2.0**-23)
# The rows of `scratch` that each interleaved post uses.
_IN_TOPIC, _IN_CLASS, _ALPHA_CLASS, _WEIGHTS, SCRATCH_ROWS = range(5)
_ONE = np.uint64(1)  # positions are unsigned, which avoids a check for negative indices


@kernel
def initialize_topics(
    tokens: np.ndarray, topics: np.ndarray, beta: np.ndarray, n_topics: int, state: np.uint64, parts: tuple[int, ...]
) -> None:
    """Draw each token's first topic from its word's prior."""
    for i in range(len(tokens)):
        state = state * _MULTIPLIER + _INCREMENT
        topic, _ = sample_column(beta, tokens[i] * len(parts), parts, np.float32(state >> _SHIFT) * _SCALE)
        topics[i] = min(topic, n_topics - 1)


@kernel
def count_topics(tokens: np.ndarray, topics: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> None:
    """Add each token to its word's count in its topic, and to the topic's total."""
    for i in range(len(tokens)):
        counts[tokens[i], topics[i]] += 1
        totals[topics[i]] += 1


@kernel
def run_sweep(
    tokens: np.ndarray,
    offsets: np.ndarray,
    groups: np.ndarray,
    topics: np.ndarray,
    word_topic: np.ndarray,
    topic_total: np.ndarray,
    alpha_switch: np.ndarray,
    alpha_topic: np.ndarray,
    alpha_class: np.ndarray,
    topic_masks: np.ndarray,
    class_masks: np.ndarray,
    scratch: np.ndarray,
    expected: np.ndarray,
    state: np.uint64,
    parts: tuple[int, ...],
) -> float:
    """Redraw every token's topic once, by equations 2 and 3.

    `word_topic` holds beta + n, and `topic_total` its sum over the words. `alpha_switch` is the α of each topic's
    class. A post's group picks its row of `alpha_topic` and of `alpha_class`, the sum over each topic's class.
    `topic_masks[k]` is 1 at topic k, and `class_masks[k]` at every topic of its class. No post is empty.

    Each draw depends on the previous one, so several posts are interleaved, each with `SCRATCH_ROWS` of `scratch`. A
    round computes the weights for one token of each post and then draws them all, in two short loops that the CPU can
    pipeline. A post's counts lag the other posts' draws by at most one token. With one slot the sampler is exact.

    If `expected` has rows, each token adds its conditional distribution to its word's row, and the result is the
    log-likelihood of the tokens, each given all the others.
    """
    n, n_slots, last_topic = len(parts), len(scratch) // SCRATCH_ROWS, len(topic_masks) - 1
    position, end = np.zeros(n_slots, np.uint64), np.zeros(n_slots, np.uint64)
    drawn, sums = np.zeros(n_slots, np.int64), np.zeros(n_slots, np.float32)
    normaliser, alpha_sum = np.zeros(n_slots, np.float32), alpha_switch[0, 0] + alpha_switch[0, last_topic]
    post, remaining, log_likelihood = 0, len(tokens), 0.0
    while remaining:
        for slot in range(n_slots):
            i, last, base = position[slot], drawn[slot], slot * SCRATCH_ROWS * n
            if i < end[slot]:  # give the last round's token its new topic
                word, topic = tokens[i], topics[i]
                for part in range(n):
                    change = load_line(topic_masks, last * n + part) - load_line(topic_masks, topic * n + part)
                    store_line(word_topic, word * n + part, load_line(word_topic, word * n + part) + change)
                    store_line(topic_total, part, load_line(topic_total, part) + change)
                topics[i] = last
                i += _ONE
                remaining -= 1

            if i == end[slot]:  # take the next post, as if its first token had just been drawn
                if post == len(groups):
                    position[slot] = i
                    continue
                i, stop, group = np.uint64(offsets[post]), np.uint64(offsets[post + 1]), groups[post]
                last, end[slot], normaliser[slot] = topics[i], stop, alpha_sum + np.float32(stop - i - _ONE)
                for part in range(n):
                    in_topic = load_line(alpha_topic, group * n + part)
                    in_class = in_topic * 0
                    for j in range(i + _ONE, stop):
                        prefetch_line(word_topic, tokens[j] * n + part)
                        in_topic = in_topic + load_line(topic_masks, topics[j] * n + part)
                        in_class = in_class + load_line(class_masks, topics[j] * n + part)
                    store_line(scratch, base + _IN_TOPIC * n + part, in_topic)
                    store_line(scratch, base + _IN_CLASS * n + part, in_class)
                    store_line(scratch, base + _ALPHA_CLASS * n + part, load_line(alpha_class, group * n + part))
                post += 1

            word, topic, position[slot] = tokens[i], topics[i], i
            for part in range(n):
                added, removed, old = last * n + part, topic * n + part, load_line(topic_masks, topic * n + part)
                in_topic = load_line(scratch, base + _IN_TOPIC * n + part) + load_line(topic_masks, added) - old
                in_class = (
                    load_line(scratch, base + _IN_CLASS * n + part)
                    + load_line(class_masks, added)
                    - load_line(class_masks, removed)
                )
                store_line(scratch, base + _IN_TOPIC * n + part, in_topic)
                store_line(scratch, base + _IN_CLASS * n + part, in_class)
                # The numerators of (4) to (9) over their denominators, less the one that all topics share.
                numerators = (
                    (in_class + load_line(alpha_switch, part))
                    * in_topic
                    * (load_line(word_topic, word * n + part) - old)
                )
                denominators = (in_class + load_line(scratch, base + _ALPHA_CLASS * n + part)) * (
                    load_line(topic_total, part) - old
                )
                store_line(scratch, base + _WEIGHTS * n + part, numerators / denominators)

        for slot in range(n_slots):
            state = state * _MULTIPLIER + _INCREMENT
            weights = (slot * SCRATCH_ROWS + _WEIGHTS) * n
            choice, sums[slot] = sample_column(scratch, weights, parts, np.float32(state >> _SHIFT) * _SCALE)
            drawn[slot] = min(choice, last_topic)  # rounding could pick a lane of padding

        if len(expected):
            likelihood = 1.0
            for slot in range(n_slots):
                if position[slot] < end[slot]:
                    word, weights = tokens[position[slot]], (slot * SCRATCH_ROWS + _WEIGHTS) * n
                    for part in range(n):
                        shares = load_line(scratch, weights + part) / sums[slot]
                        store_line(expected, word * n + part, load_line(expected, word * n + part) + shares)
                    likelihood *= sums[slot] / normaliser[slot]
            log_likelihood += math.log(likelihood)
    return log_likelihood
