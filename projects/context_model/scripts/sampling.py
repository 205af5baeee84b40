"""Training batches: labelled texts, augmented, and word lists."""

from dataclasses import replace

import torch
from augmentation import join_texts, replace_words
from dataset import END, N_EMOTIONS, PAUSE, Dataset, Texts, convert_rows_to_evidence, mix_outrage
from network import PLAIN_VALENCE, Network
from torch import Tensor, nn

BATCH_SIZE, JOINED_COUNT, WORD_LIST_COUNT, MODIFIED_COUNT = 384, 48, 128, 24  # texts of each kind in a batch
MAX_WORD_LIST_LENGTH, MIN_POLAR_DISTANCE = 12, 2.0
TRANSLATED_SHARE = 0.5  # of the English texts, with several languages
# How often a source's texts are drawn, relative to one another.
SOURCE_WEIGHTS = {
    "written_translated": 7, "written_pairs": 4.5, "written_complaints": 16, "written": 3.5,
    "goemotions": 1.3, "crowdflower": 0.4, "enisear": 3,
    "xed_projected": 0.25, "xed": 0.3, "dynasent": 1, "vader": 0.9, "essays": 2.5,
}  # fmt: skip


class Sampler:
    """Draws augmented batches, in the network's numbering of words."""

    def __init__(self, dataset: Dataset, words: dict, input_ids: Tensor, network: Network, max_rate: float) -> None:
        self.dataset, self.input_ids, self.network, self.max_rate = dataset, input_ids, network, max_rate
        self.neighbours, self.translations = words["neighbours"], words["translations"]
        self.pair_source = dataset.source_names.index("written_pairs")  # which the texts made here count as
        is_written = torch.tensor([name.startswith("written") for name in dataset.source_names])
        weights = dataset.compute_text_weights(SOURCE_WEIGHTS).double()
        is_joinable = is_written[dataset.texts.sources] & (dataset.text_languages == 0)
        self.cumulative_weights, self.joinable = (
            weights.cumsum(0) / weights.sum(),
            torch.where(is_joinable & (weights > 0))[0],
        )
        self.connectors = torch.tensor([END, END, END, PAUSE, *map(dataset.words.index, ("and", "but", "but", "but"))])
        self.is_content = torch.zeros_like(network.has_ratings)
        self.is_content[input_ids[: len(dataset.kinds)][dataset.is_content]] = True
        self.is_content &= network.has_ratings
        self.entry_ids = torch.where(self.is_content)[0]
        # Modifiers, and the polar words that follow them, are drawn by how often they occur.
        strengths = nn.functional.pad(dataset.modifier_strengths, (0, len(dataset.words) - len(dataset.kinds)))
        tokens = dataset.texts.select_texts(torch.where(weights > 0)[0]).tokens
        following = input_ids[tokens[1:]]
        is_pair = (strengths[tokens[:-1]] > 0) & self.is_content[following]
        is_pair &= (network.ratings[following, 0] - 5).abs() > MIN_POLAR_DISTANCE
        modifiers, counts = tokens[:-1][is_pair].unique(return_counts=True)
        self.modifier_ids, self.modifier_strengths, self.modifier_weights = (
            input_ids[modifiers],
            strengths[modifiers],
            counts**0.3,
        )
        self.polar_ids = following[is_pair]

    def draw_batch(self) -> Texts:
        dataset = self.dataset
        indices = torch.searchsorted(self.cumulative_weights, torch.rand(BATCH_SIZE, dtype=torch.float64))
        first, second = map(
            dataset.texts.select_texts, self.joinable[torch.randint(len(self.joinable), (2, JOINED_COUNT))]
        )
        connectors = self.connectors[torch.randint(len(self.connectors), (JOINED_COUNT,))]
        joined = join_texts(first, second, connectors, connectors == self.connectors[-1], self.pair_source)
        texts = Texts.concatenate_parts([dataset.texts.select_texts(indices), joined])
        texts = replace_words(texts, self.neighbours, self.max_rate * torch.rand(len(texts)))
        if self.translations:
            texts = replace(texts, labels=mix_outrage(texts.labels))
            languages = torch.randint(int(len(self.translations) / TRANSLATED_SHARE) + 1, (len(texts),))
            for index, table in enumerate(self.translations):
                texts = replace_words(texts, table, (languages == index).float())
        texts = replace(texts, tokens=self.input_ids[texts.tokens])
        return Texts.concatenate_parts([texts, self.draw_word_lists(texts.tokens)])

    def draw_word_lists(self, tokens: Tensor) -> Texts:
        """Make lists of entries, labelled by their rows, and single entries after a modifier, labelled by the cue rule.

        They keep a word's values at its row where no construction acts on it. A third of the words come from `tokens`.
        """
        network = self.network
        lengths = 2 + (torch.rand(WORD_LIST_COUNT) ** 4 * MAX_WORD_LIST_LENGTH).long()  # with END
        is_modified = torch.arange(WORD_LIST_COUNT) < MODIFIED_COUNT
        lengths[is_modified] = 3
        text_indices, ends = torch.repeat_interleave(lengths), lengths.cumsum(0)
        pools, count = (tokens[self.is_content[tokens]], self.entry_ids, self.polar_ids), len(text_indices)
        ids = torch.stack([pool[torch.randint(len(pool), (count,))] for pool in pools])[
            torch.randint(3, (count,)), torch.arange(count)
        ]
        ids[ends - 1] = END
        modifiers = torch.multinomial(self.modifier_weights, MODIFIED_COUNT, replacement=True)
        ids[ends[is_modified] - 2] = self.polar_ids[torch.randint(len(self.polar_ids), (MODIFIED_COUNT,))]
        ids[ends[is_modified] - 3] = END  # until the labels are computed

        weights = ((network.ratings[ids, :1] - PLAIN_VALENCE).abs() + 0.5) * (ids != END)[:, None]
        evidence = convert_rows_to_evidence(network.probabilities[ids]) * (ids != END)[:, None]
        values = torch.cat([evidence, weights * network.ratings[ids, :2], weights], -1)
        sums = values.new_zeros(len(lengths), values.shape[1]).index_add_(0, text_indices, values)
        evidence, ratings = sums[:, : N_EMOTIONS + 1], sums[:, -3:-1] / sums[:, -1:]
        ratings[is_modified, 0] = (5 + (ratings[is_modified, 0] - 5) * self.modifier_strengths[modifiers].sqrt()).clamp(
            1, 9
        )
        ids[ends[is_modified] - 3] = self.modifier_ids[modifiers]
        labels = torch.cat([evidence[:, :-1] / evidence.sum(-1, keepdim=True), ratings], -1)
        sources = torch.full_like(lengths, self.pair_source)
        return Texts(ids, torch.zeros_like(ids, dtype=torch.int8), lengths, sources, labels)
