"""The training loss."""

from typing import NamedTuple

import torch
from dataset import N_EMOTIONS, Texts, compute_theta
from network import REVERSAL, TABLE_WEIGHT, Prediction
from sampling import BATCH_SIZE
from torch import Tensor, nn
from torch.nn.functional import normalize

RATING_WEIGHTS = torch.tensor([0.3, 0.25, 0.1])  # of valence, of arousal, and of valence from weights and reversals
EMOTION_VALENCES = torch.tensor([-2.5, -2.5, -2.2, 2.7, -2.5, 0.0])
IMPLIED_VALENCE_WEIGHT, POLARITY_WEIGHT, RULE_VALENCE_WEIGHT = 0.5, 1.0, 1.4
MIN_POLAR_RATING, POLAR_RATING_RANGE = 0.3, 2.2
POLARITIES = torch.eye(3)[[1, 1, 1, 0, 1, 2, 2]]  # each class as pleasant, unpleasant or neither
COMPOSITION_SOURCES = ("written_pairs", "written_senses", "written_complaints", "written_translated")
TABLE_WEIGHT_PENALTY, LENGTH_WEIGHT, LENGTH_BIAS_RATE = 0.03, 100.0, 0.03
OUTPUT_PENALTY_WEIGHTS = torch.tensor([1.0] * 6 + [0.3, 3, 1, 3, 3, 1])  # in the order of the outputs


class LossWeights(NamedTuple):
    rules: float
    negation: float
    outputs: float


class Loss(nn.Module):
    """Each corpus has its own class biases, label noise and rating scale, relative to the model-written labels."""

    def __init__(self, source_names: list[str], alpha: Tensor, weights: LossWeights) -> None:
        super().__init__()
        self.is_corpus = torch.tensor([[not name.startswith("written")] for name in source_names])
        self.is_natural = torch.tensor([not name.startswith(COMPOSITION_SOURCES) for name in source_names])
        self.alpha, self.weights = alpha, weights
        self.mean_length_biases = torch.zeros(len(source_names), N_EMOTIONS)
        self.calibration = nn.Parameter(torch.zeros(len(source_names), 2 * N_EMOTIONS + 6))

    def compute_label_losses(self, prediction: Prediction, texts: Texts) -> Tensor:
        is_corpus, sizes = self.is_corpus[texts.sources], [N_EMOTIONS + 1, N_EMOTIONS + 1, 2, 2]
        biases, noise, shifts, scales = (self.calibration[texts.sources] * is_corpus).split(sizes, -1)
        predicted = normalize(normalize(prediction.evidence * biases.exp(), 1) + (3 * noise - 4.5).exp() * is_corpus, 1)
        emotions, gold_ratings = texts.labels[:, :N_EMOTIONS], texts.labels[:, N_EMOTIONS:].clone()
        gold = torch.cat([emotions, (1 - emotions.sum(-1, keepdim=True)).clamp(min=0)], -1)
        losses = -(gold.nan_to_num() * predicted.log()).sum(-1) + self.compare_thetas(gold, predicted)

        # A rating implies how likely a pleasant and an unpleasant emotion are, and emotions imply a rough valence.
        has_valence, distance = ~gold_ratings[:, 0].isnan(), (gold_ratings[:, :1] - 5).nan_to_num()
        polar = ((torch.cat([distance, -distance], -1) - MIN_POLAR_RATING) / POLAR_RATING_RANGE).clamp(0, 0.9)
        polarities = torch.cat([polar, 1 - polar.sum(-1, keepdim=True)], -1) * emotions[:, :1].isnan()
        losses -= POLARITY_WEIGHT * (polarities * (normalize(prediction.evidence, 1) @ POLARITIES + 0.01).log()).sum(-1)
        gold_ratings[:, 0] = torch.where(has_valence, gold_ratings[:, 0], 5 + emotions @ EMOTION_VALENCES)

        ratings = (
            5
            + (torch.cat([prediction.ratings, prediction.table_valence[:, None]], -1) - 5) * scales[:, [0, 1, 0]].exp()
        )
        gold_ratings = gold_ratings[:, [0, 1, 0]]
        errors = (ratings + shifts[:, [0, 1, 0]] - gold_ratings.nan_to_num()) * ~gold_ratings.isnan()
        return losses + errors.square() @ RATING_WEIGHTS * torch.where(has_valence, 1, IMPLIED_VALENCE_WEIGHT)

    def compare_thetas(self, gold: Tensor, predicted: Tensor) -> Tensor:
        return -(compute_theta(gold, self.alpha).nan_to_num() * compute_theta(predicted, self.alpha).log()).sum(-1)

    def compute_length_loss(self, evidence: Tensor, sources: Tensor) -> Tensor:
        """Penalize the difference, in each source, between the mean θ of its texts and the θ of them all joined.

        This has the gradient of the squared difference, with a running mean in place of a batch's noisy estimate.
        """
        members = nn.functional.one_hot(sources, len(self.calibration)).float().T
        sizes = members.sum(1, keepdim=True)
        alone = members @ compute_theta(evidence, self.alpha) / sizes.clamp(min=1)
        biases = (alone - compute_theta(members @ evidence + 1e-6, self.alpha)) * (sizes > 1)
        self.mean_length_biases = self.mean_length_biases.lerp(biases.detach(), LENGTH_BIAS_RATE)
        return (self.mean_length_biases * biases).sum(-1) @ members.mean(1)

    def forward(self, prediction: Prediction, texts: Texts) -> Tensor:
        # On natural text the rules' scores are a second label, whose errors differ from those of the first.
        rule_losses = self.compare_thetas(prediction.rule_evidence, prediction.evidence)
        rule_losses += RULE_VALENCE_WEIGHT * (prediction.ratings[:, 0] - prediction.rule_valence).square()
        losses = (
            self.compute_label_losses(prediction, texts)
            + self.weights.rules * rule_losses * self.is_natural[texts.sources]
        )

        # Each word stays near its row, so that its part in a score stays meaningful.
        outputs = prediction.outputs
        penalties = self.weights.outputs * ((outputs[:, :REVERSAL].square() + 0.01).sqrt() @ OUTPUT_PENALTY_WEIGHTS)
        penalties += TABLE_WEIGHT_PENALTY * outputs[:, TABLE_WEIGHT].square()
        # The cue rules say which words are negated, except where the valence of the text says otherwise.
        penalties += self.weights.negation * nn.functional.binary_cross_entropy_with_logits(
            outputs[:, REVERSAL], prediction.negated, reduction="none"
        )
        length_loss = self.compute_length_loss(prediction.evidence[:BATCH_SIZE], texts.sources[:BATCH_SIZE])
        return (losses * prediction.has_ratings).mean() + LENGTH_WEIGHT * length_loss + penalties.mean()
