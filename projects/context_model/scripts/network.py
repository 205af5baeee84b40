"""The context network in torch. spacy_moodlex/context/network.py runs the same network, and documents it."""

from typing import Any, NamedTuple

import numba
import numpy as np
import torch
from dataset import END, HAS_EMOTIONS, HAS_RATINGS, N_EMOTIONS, UNKNOWN, Texts, convert_rows_to_evidence
from torch import Tensor, nn

WORD_HIDDEN, OUTPUT_COUNT = 128, 16
# The columns of the output. Those before VALENCE_GAIN are logarithms of factors.
RATING_WEIGHT, TABLE_WEIGHT, VALENCE_GAIN, VALENCE_SHIFT, AROUSAL_SHIFT, REVERSAL = range(
    N_EMOTIONS + 1, N_EMOTIONS + 7
)
MIN_EVIDENCE, MAX_LOG_FACTOR = 0.01, 8.0
PLAIN_VALENCE, SENTENCE_BALANCE = 5.3, 0.9
WORD_DROPOUT, FEATURE_DROPOUT, PROJECTION_HIDDEN = 0.02, 0.15, 192


class Prediction(NamedTuple):
    evidence: Tensor  # for each text, summed
    ratings: Tensor  # for each text: valence and arousal
    table_valence: Tensor  # for each text, from the words' word_inputs ratings with only weights and reversals
    has_ratings: Tensor
    rule_evidence: Tensor  # for each text, by the rows and the cue rules alone
    rule_valence: Tensor
    outputs: Tensor  # for each entry and unknown word
    negated: Tensor  # likewise, as in `Texts`


@numba.njit(cache=True, fastmath=True)
def _scan_forward(decay: np.ndarray, drive: np.ndarray, words: np.ndarray) -> np.ndarray:
    states = np.zeros((len(words), decay.shape[1]), np.float32)
    for i in range(1, len(words)):
        for k in range(decay.shape[1]):
            states[i, k] = decay[words[i - 1], k] * states[i - 1, k] + drive[words[i - 1], k]
    return states


@numba.njit(cache=True, fastmath=True)
def _scan_backward(decay: np.ndarray, states: np.ndarray, words: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    result, carried = np.zeros((2, *decay.shape), np.float32), np.zeros(decay.shape[1], np.float32)
    for i in range(len(words) - 1, -1, -1):
        for k in range(decay.shape[1]):
            result[0, words[i], k] += carried[k] * states[i, k]
            result[1, words[i], k] += carried[k]
            carried[k] = carried[k] * decay[words[i], k] + gradients[i, k]
    return result


class Recurrence(torch.autograd.Function):
    """The state before each token under `state = decay[word] * state + drive[word]`."""

    @staticmethod
    def forward(context: Any, decay: Tensor, drive: Tensor, words: Tensor) -> Tensor:
        decay_array, drive_array, word_array = (
            values.detach().contiguous().numpy() for values in (decay, drive, words)
        )
        context.arrays = decay_array, _scan_forward(decay_array, drive_array, word_array), word_array
        return torch.from_numpy(context.arrays[1])

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor | None, ...]:
        return *torch.from_numpy(_scan_backward(*context.arrays, gradients.contiguous().numpy())), None


class Network(nn.Module):
    """The word arrays cover the bundled words. `features` are pretrained vectors, which only shape the embeddings."""

    def __init__(
        self,
        features: Tensor,
        rows: Tensor,
        kinds: Tensor,
        is_frequent: Tensor,
        alpha: Tensor,
        sizes: tuple[int, int, int, int],
        levels: int,
    ) -> None:
        super().__init__()
        embedding_size, self.state_size, first_hidden, second_hidden = sizes
        self.total_weights = torch.cat([torch.ones(N_EMOTIONS), alpha.sum(0, keepdim=True)])
        self.features, self.kinds, self.levels = features, kinds, levels
        self.has_ratings, self.has_emotions = kinds & HAS_RATINGS > 0, kinds & HAS_EMOTIONS > 0
        self.probabilities = rows[:, :N_EMOTIONS].nan_to_num() * self.has_emotions[:, None]
        self.ratings = torch.where(self.has_ratings[:, None], rows[:, N_EMOTIONS:], 5.0)
        flags = torch.stack([self.has_ratings, self.has_emotions], -1).float()
        self.row_inputs = torch.cat([2 * self.probabilities.sqrt(), (self.ratings - 5) / 2, flags], -1)
        self.projection = nn.Sequential(
            nn.Linear(features.shape[1], PROJECTION_HIDDEN),
            nn.ReLU(),
            nn.Dropout(FEATURE_DROPOUT),
            nn.Linear(PROJECTION_HIDDEN, embedding_size),
        )
        # Frequent words also get a free vector. The others have row 0, which stays zero.
        self.residual_rows = is_frequent.cumsum(0) * is_frequent
        self.residuals = nn.Embedding(int(is_frequent.sum()) + 1, embedding_size, padding_idx=0)
        nn.init.zeros_(self.residuals.weight)
        self.word_hidden = nn.Linear(embedding_size + self.row_inputs.shape[1], WORD_HIDDEN)
        self.word_output = nn.Linear(WORD_HIDDEN, 4 * self.state_size + first_hidden)
        self.first = nn.Linear(2 * self.state_size, first_hidden, bias=False)
        self.second = nn.Linear(first_hidden, second_hidden)
        self.output = nn.Linear(second_hidden, OUTPUT_COUNT)
        with torch.no_grad():
            self.word_output.bias[: 2 * self.state_size] = torch.linspace(0, 2, self.state_size).repeat(2)
            self.output.weight.mul_(0.1)
            self.output.bias.zero_()

    def embed_words(self, ids: Tensor) -> Tensor:
        """Return embeddings in [-1, 1], rounded to the levels that are stored."""
        embeddings = (self.projection(self.features[ids].float()) + self.residuals(self.residual_rows[ids])).tanh()
        return embeddings + ((embeddings * self.levels).round() / self.levels - embeddings).detach()

    def compute_outputs(self, ids: Tensor, positions: Tensor) -> Tensor:
        unique_ids, words = ids.unique(return_inverse=True)
        inputs = torch.cat([self.embed_words(unique_ids), self.row_inputs[unique_ids]], -1)
        size = self.state_size
        decay, drive, word_inputs = self.word_output(self.word_hidden(inputs).relu()).tensor_split(
            [2 * size, 4 * size], -1
        )
        is_inside = (unique_ids != END)[:, None]
        decay = decay.tanh() * is_inside
        drive = (1 - decay.square()) * drive * is_inside
        left = Recurrence.apply(decay[:, :size], drive[:, :size], words).index_select(0, positions)
        right = Recurrence.apply(decay[:, size:], drive[:, size:], words.flip(0)).index_select(
            0, len(ids) - 1 - positions
        )
        hidden = (self.first(torch.cat([left, right], -1)) + word_inputs.index_select(0, words[positions])).relu()
        return self.output(self.second(hidden).relu())

    def forward(self, texts: Texts) -> Prediction:
        positions = torch.where(self.has_emotions[texts.tokens] | (texts.tokens == UNKNOWN))[0]
        # In training, some entries are read as unknown words, so that those get sensible weights and reversals.
        is_read = ~self.has_ratings[texts.tokens] | (torch.rand(len(texts.tokens)) >= WORD_DROPOUT * self.training)
        outputs = self.compute_outputs(torch.where(is_read, texts.tokens, UNKNOWN), positions)
        ids, is_read, text_indices = texts.tokens[positions], is_read[positions], texts.text_indices[positions]
        factors = outputs[:, :VALENCE_GAIN].clamp(-MAX_LOG_FACTOR, MAX_LOG_FACTOR).exp()

        def sum_by_text(values: Tensor) -> Tensor:
            return values.new_zeros(len(texts), values.shape[1]).index_add_(0, text_indices, values)

        evidence = (convert_rows_to_evidence(self.probabilities[ids]) + MIN_EVIDENCE) * factors[:, : N_EMOTIONS + 1]
        evidence = evidence * (self.has_emotions[ids] & is_read)[:, None]
        sentences = (texts.tokens == END).cumsum(0)[positions]
        totals = evidence.new_zeros(len(texts.tokens)).index_add_(0, sentences, evidence @ self.total_weights) + 1e-6
        evidence = evidence * totals[sentences, None] ** -SENTENCE_BALANCE
        distance, arousal = self.ratings[ids, 0] - 5, self.ratings[ids, 1] + outputs[:, AROUSAL_SHIFT]
        valence = 5 + distance * (1 + outputs[:, VALENCE_GAIN]) + outputs[:, VALENCE_SHIFT]
        ratings = torch.stack([valence, arousal], -1)
        ratings = ratings.clamp(1, 9).lerp(ratings, 0.05 * self.training)  # a gradient remains past the scale's ends
        base_weights = ((distance + 5 - PLAIN_VALENCE).abs() + 0.5) * self.has_ratings[ids]
        weights, table_weights = (
            base_weights * is_read * factors[:, RATING_WEIGHT],
            base_weights * factors[:, TABLE_WEIGHT],
        )
        negation = torch.where(distance > 0, -0.5, -0.25)
        table_distance = distance * (1 + (negation - 1) * outputs[:, REVERSAL].sigmoid())
        sums = sum_by_text(
            torch.stack([weights, *(weights * ratings.T), table_weights, table_weights * table_distance], -1)
        )
        negated = texts.negated[positions].float()
        rule_distance = distance * (1 + (negation - 1) * negated)
        rule_evidence = convert_rows_to_evidence(self.probabilities[ids] * (1 - negated[:, None]))
        rule_sums = sum_by_text(torch.stack([base_weights, base_weights * rule_distance], -1))
        return Prediction(
            sum_by_text(evidence) + 1e-6,
            (sums[:, 1:3] + 5e-6) / (sums[:, :1] + 1e-6),
            5 + sums[:, 4] / (sums[:, 3] + 1e-6),
            sums[:, 0] > 0,
            sum_by_text(rule_evidence * self.has_emotions[ids, None]) + 1e-6,
            5 + rule_sums[:, 1] / (rule_sums[:, 0] + 1e-6),
            outputs,
            negated,
        )
