"""Estimate the rows of the languages other than English, and find their names and identity words.

A small network learns from multilingual vectors: on the English tables, and on each language's model-labelled words.
"""

import itertools

import torch
from dataset import KNOWN, N_EMOTIONS, Dataset, mix_outrage
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from torch import Tensor, nn

HIDDEN, STEPS, BATCH_SIZE = 512, 1500, 512
LABELLED_WEIGHT = 6.0  # of a labelled word of another language, where an English word of rank 2,000 has 2
FREQUENT_RANK, MAX_WORD_COUNT = 25_000, 68_000  # beyond the first, only emotional words are bundled, up to the second
MIN_EMOTIONALITY = 0.15
# A frequent word without a label is probably plain, and its vector says little. It is a plain example up to PLAIN_RANK,
# and at HALF_TRUST_RANK its estimate counts half.
PLAIN_ROW = torch.tensor([0.005, 0.0, 0.005, 0.015, 0.005, 0.005, 5.3, 3.5, 5.2])
PLAIN_RANK, PLAIN_WEIGHT, HALF_TRUST_RANK = 2000, 4.0, 400
AFFIX_PENALTY = 3.0
LABEL_TRUST = 0.75  # the share of a model-written label in its word's row
MIN_PROTECTED, MIN_PROTECTED_IF_ENGLISH = 0.5, 0.25  # the latter if the English tables protect the same spelling


def estimate_rows(dataset: Dataset, features: Tensor) -> tuple[Tensor, Tensor]:
    """Return each word's row, and its probability of being a name or an identity word."""
    english_ids = dataset.language_ids["en"]
    weights = torch.where(dataset.rows[:, 0].isnan(), 1.0, LABELLED_WEIGHT) * ~dataset.protected.isnan()
    weights[english_ids] = 100 / torch.arange(500, 500 + len(english_ids)).sqrt()
    # The labelled words are mostly emotional ones. Without plain examples, any word of their language would seem so.
    rows, protected_labels = dataset.rows.clone(), dataset.protected.nan_to_num()
    for ids in list(dataset.language_ids.values())[1:]:
        plain_ids = ids[:PLAIN_RANK][rows[ids[:PLAIN_RANK], 0].isnan() & (protected_labels[ids[:PLAIN_RANK]] == 0)]
        rows[plain_ids], weights[plain_ids] = PLAIN_ROW, PLAIN_WEIGHT
    weights *= dataset.aliases == torch.arange(len(weights))
    network = nn.Sequential(
        nn.Dropout(0.2),
        nn.Linear(features.shape[1], HIDDEN),
        nn.GELU(),
        nn.Dropout(0.2),
        nn.Linear(HIDDEN, N_EMOTIONS + 5),
    )

    def predict_rows(ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, ratings, protected = network(features[ids].float()).split([N_EMOTIONS + 1, 3, 1], -1)
        return logits, 5 + ratings, protected[:, 0]

    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, STEPS)
    for ids in torch.multinomial(weights, STEPS * BATCH_SIZE, replacement=True).split(BATCH_SIZE):
        (logits, ratings, protected), (emotions, gold) = (
            predict_rows(ids),
            rows[ids].tensor_split([N_EMOTIONS], -1),
        )
        distributions = torch.cat([emotions, 1 - emotions.sum(-1, keepdim=True)], -1).nan_to_num()
        loss = nn.functional.cross_entropy(logits, distributions)
        loss += 0.2 * ((ratings - gold.nan_to_num()) * ~gold.isnan()).square().sum(-1).mean()
        is_listed = ~dataset.protected[ids].isnan()
        loss += 0.5 * nn.functional.binary_cross_entropy_with_logits(
            protected, protected_labels[ids], is_listed.float()
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    network.eval().requires_grad_(False)
    logits, ratings, protected = map(
        torch.cat, zip(*map(predict_rows, torch.arange(len(features)).split(1 << 15)), strict=True)
    )
    return torch.cat([logits.softmax(-1)[:, :-1], ratings.clamp(1, 9)], -1), protected.sigmoid()


def list_affixes(word: str) -> list[str]:
    """Return a word's beginnings and endings, or its characters if they are ideographs."""
    if word[0] >= "\u3400":
        return [*word, f"^{word[0]}", f"^{word[:2]}"]
    return [
        *(f"^{word[:size]}" for size in range(2, min(len(word), 8) + 1)),
        *(f"{word[-size:]}$" for size in (3, 4, 6)),
    ]


def correct_estimates(words: list[str], estimates: Tensor, labels: Tensor) -> Tensor:
    """Carry the errors on labelled words over to the words that share their affixes, by ridge regression."""
    is_labelled = ~labels[:, 0].isnan()
    vectorizer = CountVectorizer(analyzer=list_affixes, dtype=float).fit(
        itertools.compress(words, is_labelled.tolist())
    )
    affixes = vectorizer.transform(words)
    ridge = Ridge(AFFIX_PENALTY, fit_intercept=False).fit(
        affixes[is_labelled.numpy()], (labels - estimates)[is_labelled].nan_to_num()
    )
    emotions, ratings = (estimates + torch.tensor(ridge.predict(affixes)).float()).tensor_split([N_EMOTIONS], -1)
    emotions = emotions.clamp(min=0)
    return torch.cat([emotions / emotions.sum(-1, keepdim=True).clamp(min=1), ratings.clamp(1, 9)], -1)


def fill_word_tables(dataset: Dataset, features: Tensor) -> Tensor:
    """Fill the rows, kinds and protection of the languages other than English. Return a mask of the words to bundle."""
    is_kept = torch.ones(len(features), dtype=torch.bool)
    english_ids, *other_ids = dataset.language_ids.values()
    if not other_ids:
        return is_kept
    estimates, protected = estimate_rows(dataset, features)
    english_names = {dataset.words[i] for i in english_ids[dataset.protected[english_ids] == 1].tolist()}
    for ids in other_ids:
        ids = ids[dataset.aliases[ids] == ids]  # emoji keep their English rows
        labels, is_listed = dataset.rows[ids], ~dataset.protected[ids].isnan()
        words = [dataset.words[i] for i in ids.tolist()]
        rows = correct_estimates(words, estimates[ids], labels)
        ranks = torch.arange(1, len(ids) + 1)[:, None]
        unlabelled_rows = rows.lerp(PLAIN_ROW, HALF_TRUST_RANK / (HALF_TRUST_RANK + ranks))
        rows = torch.where(labels.isnan(), unlabelled_rows, rows.lerp(labels.nan_to_num(), LABEL_TRUST))
        rows = mix_outrage(rows)
        is_english_name = torch.tensor([word in english_names for word in words])
        is_likely = protected[ids] > torch.where(is_english_name, MIN_PROTECTED_IF_ENGLISH, MIN_PROTECTED)
        is_protected = torch.where(is_listed, dataset.protected[ids] == 1, is_likely)
        is_emotional = (rows[:, :N_EMOTIONS].sum(-1) > MIN_EMOTIONALITY) & ~is_protected
        is_candidate = is_emotional | (torch.arange(len(ids)) < FREQUENT_RANK)
        # An unspaced language keeps its whole list, by which its texts were segmented.
        is_kept[ids] = (
            (is_candidate & (is_candidate.cumsum(0) <= MAX_WORD_COUNT)) | is_listed | dataset.is_segmenting[ids]
        )
        dataset.kinds[ids] *= is_kept[ids] & ~is_protected
        dataset.protected[ids] = is_protected.float()
        dataset.rows[ids] = torch.where(dataset.kinds[ids, None] > KNOWN, rows, torch.nan)
    return is_kept
