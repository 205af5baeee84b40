"""Estimate P(emotion | word): from labelled words first, then from labelled comments through the text score."""

import numpy as np
import torch
from scipy import sparse
from sklearn.metrics import precision_recall_curve
from sources import EMOTIONS, ENCODER, Ratings
from torch import nn
from vocabulary import Vocabulary, blend_rows

from spacy_moodlex.core.matches import ENTRY, NEGATED
from spacy_moodlex.core.scale import NEUTRAL

# Roughly in proportion to how common the emotions are, but too close together to outvote a word that names one.
ALPHA = np.array([0.1, 0.05, 0.1, 0.18, 0.1, 0.06], np.float32)

# The word model.
AFFECT_LIST_EMOTIONALITY, AFFECT_LIST_WEIGHT = 0.6, 0.3  # WordNet-Affect lists rare senses too
NEUTRAL_BAND, NEUTRAL_WEIGHT, NEUTRAL_STEP = 0.8, 0.3, 6  # unlabelled words of near-median valence, as neutral examples
FREQUENT_WORD_COUNT = 2000  # unlabelled words up to this frequency rank are neutral examples
HIDDEN_SIZE, EPOCH_COUNT, BATCH_SIZE, NETWORK_COUNT = 192, 14, 128, 3
LABEL_WEIGHT = 0.7

# The text model.
PRIOR_WEIGHT, PRIOR_WEIGHT_PER_OCCURRENCE = 25.0, 0.12  # weight of the initial estimate, in comments
STEP_COUNT = 60
MIN_LIFT, MIN_SHARE = 1.5, 0.14  # a threshold stays well above the θ of a text with no emotion

# Raters mostly choose one emotion per comment, but unpleasant emotions co-occur, especially anger and disgust.
UNPLEASANT = {"anger": 0.3, "disgust": 0.15, "fear": 0.22, "sadness": 0.33}
UNPLEASANT_MIX_RATE, ANGER_TO_DISGUST = 0.12, 0.14


def append_neutral_column(probabilities: np.ndarray) -> torch.Tensor:
    """Convert the rows to distributions, with a last column for "no emotion"."""
    return torch.tensor(np.column_stack([probabilities, 1 - probabilities.sum(axis=1)]).clip(0), dtype=torch.float32)


def train_network(inputs: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> nn.Module:
    network = nn.Sequential(
        nn.Dropout(0.2), nn.Linear(inputs.shape[1], HIDDEN_SIZE), nn.GELU(), nn.Linear(HIDDEN_SIZE, targets.shape[1])
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    batches = [batch for _ in range(EPOCH_COUNT) for batch in torch.randperm(len(inputs)).split(BATCH_SIZE)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=len(batches))
    for batch in batches:
        losses = nn.functional.cross_entropy(network(inputs[batch]), targets[batch], reduction="none")
        optimiser.zero_grad()
        (losses * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def estimate_word_emotions(
    vocabulary: Vocabulary, norms: np.ndarray, labels: Ratings, affect_lists: Ratings
) -> np.ndarray:
    """Predict emotions for every word from the labelled words, with small networks over features and norms."""
    labelled, confidence = vocabulary.align_ratings({word: values[2:] for word, values in labels.items()})
    list_shares, list_confidence = vocabulary.align_ratings(affect_lists)
    is_neutral = (abs(norms[:, 0] - np.median(norms[:, 0])) < NEUTRAL_BAND) & (
        np.arange(len(norms)) % NEUTRAL_STEP == 0
    )
    is_neutral[:FREQUENT_WORD_COUNT] = True
    weights = np.select(
        [confidence > 0, list_confidence == 1, is_neutral], [confidence**2, AFFECT_LIST_WEIGHT, NEUTRAL_WEIGHT]
    )
    targets = np.where(
        confidence[:, None] > 0, labelled, AFFECT_LIST_EMOTIONALITY * list_shares * (list_confidence == 1)[:, None]
    )
    inputs = torch.tensor(np.hstack([8 * vocabulary.features, norms - NEUTRAL]), dtype=torch.float32)
    rows = weights > 0
    torch.manual_seed(0)
    examples = inputs[rows], append_neutral_column(targets[rows]), torch.tensor(weights[rows], dtype=torch.float32)
    networks = [train_network(*examples) for _ in range(NETWORK_COUNT)]
    with torch.no_grad():
        estimates = sum(network(inputs) for network in networks).div(NETWORK_COUNT).softmax(dim=1)[:, :-1].numpy()
    return blend_rows(estimates, labelled, LABEL_WEIGHT * confidence)


def count_entries(texts: list[str], words: list[str], scored: np.ndarray) -> sparse.csr_array:
    """Sum the emphasis of each entry in each text, as the components compute it. Negated entries do not count."""
    matches = ENCODER.make_matcher(words, scored)(ENCODER.scan_texts(texts))
    text_of_unit = np.repeat(np.arange(len(texts)), np.diff(matches.offsets))
    is_counted = matches.flags & (ENTRY | NEGATED) == ENTRY
    cells = text_of_unit[is_counted], matches.entries[is_counted]
    return sparse.csr_array((matches.emphasis[is_counted], cells), shape=(len(texts), len(words)), dtype=np.float32)


def refine_estimates(estimates: np.ndarray, counts: sparse.csr_array, gold: np.ndarray) -> np.ndarray:
    """Optimize the rows so that each comment's θ predicts its labels, with a KL penalty towards `estimates`.

    A slope and a bias for each emotion absorb its base rate in this corpus, so that the rows do not encode it.
    The penalty grows with a word's frequency; otherwise frequent neutral words would encode the corpus's topics.
    """
    occurrence_counts = counts.sum(axis=0)
    observed_indices = np.flatnonzero(occurrence_counts)
    counts = counts[:, observed_indices]
    prior = append_neutral_column(estimates[observed_indices]) + 2e-3
    prior /= prior.sum(dim=1, keepdim=True)
    prior_weights = torch.tensor(PRIOR_WEIGHT + PRIOR_WEIGHT_PER_OCCURRENCE * occurrence_counts[observed_indices])
    labels, alpha = torch.tensor(gold, dtype=torch.float32), torch.tensor(ALPHA)
    logits = prior.log().requires_grad_()
    slope = torch.ones(len(alpha), requires_grad=True)
    bias = (labels.mean(dim=0).logit() - (alpha / alpha.sum()).logit()).requires_grad_()
    optimiser = torch.optim.Adam([logits, slope, bias], lr=0.12, betas=(0.8, 0.99))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEP_COUNT)
    for _ in range(STEP_COUNT):
        optimiser.zero_grad()
        log_rows = logits.log_softmax(dim=1)
        rows = log_rows[:, :-1].exp()
        mass = torch.tensor(counts @ rows.detach().numpy(), requires_grad=True)
        theta = (alpha + mass) / (alpha + mass).sum(dim=1, keepdim=True)
        nn.functional.binary_cross_entropy_with_logits(slope * theta.logit() + bias, labels, reduction="sum").backward()
        # SciPy's sparse product is much faster than torch's, so its gradient is passed on here.
        text_loss = (rows * torch.tensor(counts.T @ mass.grad.numpy())).sum()
        (text_loss - (prior_weights[:, None] * prior * log_rows).sum()).backward()
        optimiser.step()
        schedule.step()
    refined = estimates.copy()
    refined[observed_indices] = logits.detach().softmax(dim=1)[:, :-1].numpy()
    return refined


def mix_unpleasant_emotions(probabilities: np.ndarray) -> np.ndarray:
    """Transfer a fraction of each unpleasant emotion's probability to the others. Row sums are preserved."""
    transfer_matrix = np.eye(len(EMOTIONS))
    unpleasant = np.isin(EMOTIONS, list(UNPLEASANT))
    transfer_matrix[unpleasant] += UNPLEASANT_MIX_RATE * (
        [UNPLEASANT.get(e, 0) for e in EMOTIONS] - transfer_matrix[unpleasant]
    )
    anger, disgust = EMOTIONS.index("anger"), EMOTIONS.index("disgust")
    transfer_matrix[anger, [anger, disgust]] += -ANGER_TO_DISGUST, ANGER_TO_DISGUST
    return probabilities @ transfer_matrix


def choose_thresholds(probabilities: np.ndarray, counts: sparse.csr_array, gold: np.ndarray) -> np.ndarray:
    """Find the θ that maximizes each emotion's F1, on comments weighted so that the emotions are equally common."""
    smoothed = ALPHA + counts @ probabilities
    theta = smoothed / smoothed.sum(axis=1, keepdims=True)
    classes = np.column_stack([gold, ~gold.any(axis=1)])
    weights = (classes / classes.sum(axis=0)).sum(axis=1)
    thresholds = []
    for present, shares in zip(gold.T, theta.T, strict=True):
        precision, recall, candidates = precision_recall_curve(present, shares, sample_weight=weights)
        thresholds.append(candidates[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])])
    return np.maximum(thresholds, MIN_LIFT * np.maximum(ALPHA / ALPHA.sum(), MIN_SHARE))
