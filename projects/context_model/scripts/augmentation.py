"""More labelled text from the labelled text: with similar words, joined in pairs, and translated word by word."""

from dataclasses import replace

import torch
from dataset import END, HAS_RATINGS, KNOWN, N_EMOTIONS, Dataset, Texts
from torch import Tensor

NEIGHBOUR_COUNT, NEIGHBOUR_RANK, MIN_SIMILARITY = 12, 25_000, 0.45
AFFECT_WEIGHT = 0.35  # of the squared distance between two words' rows, against the cosine of their vectors
TRANSLATION_COUNT, TRANSLATABLE_RANK, FREQUENCY_BONUS = 2, 20_000, 0.015
CONTRAST_WEIGHT = 4.0  # of the clause after "but", against the clause before it
PLAIN_WEIGHT = 0.25  # of a text without emotion, against a fully emotional one


def find_nearest(queries: Tensor, keys: Tensor, count: int, bonus: Tensor | float = 0.0) -> tuple[Tensor, Tensor]:
    """Return the inner products, plus `bonus`, and the indices of each query's nearest keys."""
    parts = [(block @ keys.T + bonus).topk(count) for block in queries.split(1024)]
    return torch.cat([part.values for part in parts]), torch.cat([part.indices for part in parts])


def find_similar_words(
    dataset: Dataset, features: Tensor, queries: Tensor, keys: Tensor, count: int, bonus: Tensor | float
) -> tuple[Tensor, Tensor]:
    """Find the words that are near in both meaning and affect. Return their similarities and their ids."""

    def describe_words(ids: Tensor) -> tuple[Tensor, Tensor]:
        vectors, rows = features[ids].float(), dataset.rows[ids]
        affect = torch.cat(
            [rows[:, :N_EMOTIONS], (rows[:, N_EMOTIONS : N_EMOTIONS + 2] - 5) / torch.tensor([3.0, 6.0])], -1
        )
        return torch.nn.functional.normalize(vectors - vectors.mean(0), dim=1), AFFECT_WEIGHT**0.5 * affect.nan_to_num()

    (query_vectors, query_affect), (key_vectors, key_affect) = describe_words(queries), describe_words(keys)
    similarities, indices = find_nearest(
        torch.cat([query_vectors, 2 * query_affect], -1),
        torch.cat([key_vectors, key_affect], -1),
        count,
        bonus - key_affect.square().sum(-1),
    )
    return similarities - query_affect.square().sum(-1, keepdim=True), keys[indices]


def build_neighbour_table(dataset: Dataset, features: Tensor) -> Tensor:
    """Return the ids that may replace each word of the training texts. A word without neighbours replaces itself."""
    table = torch.arange(len(dataset.words), dtype=torch.int32)[:, None].repeat(1, NEIGHBOUR_COUNT)
    is_used = torch.bincount(dataset.texts.tokens, minlength=len(dataset.words)) > 0
    for ids in dataset.language_ids.values():
        ids = ids[dataset.is_content[ids] & (dataset.kinds[ids] & HAS_RATINGS > 0)][:NEIGHBOUR_RANK]
        queries = ids[is_used[ids]]
        similarities, neighbours = find_similar_words(dataset, features, queries, ids, NEIGHBOUR_COUNT, 0.0)
        table[queries] = torch.where(similarities > MIN_SIMILARITY, neighbours, queries[:, None]).int()
    return table


def build_translation_table(dataset: Dataset, features: Tensor, language: str) -> Tensor:
    """Return the ids of each English word's nearest words in another language."""
    sources, targets = (ids[dataset.kinds[ids] & KNOWN > 0] for ids in map(dataset.language_ids.get, ("en", language)))
    sources = sources[torch.tensor([dataset.words[i][0].isalpha() for i in sources.tolist()])][:TRANSLATABLE_RANK]
    targets = targets[:TRANSLATABLE_RANK]
    table = torch.arange(int(dataset.language_ids["en"][-1]) + 1)[:, None].repeat(1, TRANSLATION_COUNT)
    bonus = -FREQUENCY_BONUS * torch.arange(1, len(targets) + 1).log()
    table[sources] = find_similar_words(dataset, features, sources, targets, TRANSLATION_COUNT, bonus)[1]
    return table


def replace_words(texts: Texts, table: Tensor, rates: Tensor) -> Texts:
    """Replace each word, at its text's rate, with one of its row in `table`, earlier columns more often."""
    tokens = texts.tokens.clone()
    positions = torch.where((torch.rand(len(tokens)) < rates[texts.text_indices]) & (tokens < len(table)))[0]
    tokens[positions] = table[tokens[positions], (torch.rand(len(positions)) ** 1.5 * table.shape[1]).long()].long()
    return replace(texts, tokens=tokens)


def join_texts(first: Texts, second: Texts, connectors: Tensor, is_contrast: Tensor, source: int) -> Texts:
    """Join pairs of texts, with a connector in place of the first's last END. The more emotional text weighs more."""
    tokens = first.tokens.clone()
    tokens[first.starts + first.lengths - 1] = connectors
    pairs = torch.arange(2 * len(first)).view(2, -1).T.flatten()
    joined = Texts.concatenate_parts([replace(first, tokens=tokens), second]).select_texts(pairs)
    first_weights, second_weights = (PLAIN_WEIGHT + texts.labels[:, :N_EMOTIONS].sum(-1) for texts in (first, second))
    second_weights = second_weights * torch.where(is_contrast & (connectors != END), CONTRAST_WEIGHT, 1)
    labels = first.labels.lerp(second.labels, (second_weights / (first_weights + second_weights))[:, None])
    return replace(
        joined, lengths=first.lengths + second.lengths, sources=torch.full_like(first.sources, source), labels=labels
    )
