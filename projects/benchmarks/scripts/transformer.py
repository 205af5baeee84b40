"""Speed beside a transformer. Tuning does not change an encoder's cost, so the untuned one is timed."""

import itertools
from functools import partial

import torch
from common import Table, main, measure_best_time
from corpora import Data
from transformers import AutoModel, AutoTokenizer

from spacy_moodlex import score_texts

_ENCODER = "sentence-transformers/all-mpnet-base-v2"
_SAMPLE_SIZE, _BATCH_SIZE = 512, 32


def measure_transformer(data: Data) -> Table:
    """Texts a second: `score_texts` on one core, and MPNet in float32 on every core, in batches of a similar length."""
    texts = data.load_posts()
    sample = sorted(texts[:: len(texts) // _SAMPLE_SIZE], key=len)
    tokenizer, encoder = AutoTokenizer.from_pretrained(_ENCODER), AutoModel.from_pretrained(_ENCODER).eval()

    @torch.inference_mode()
    def encode_sample() -> None:
        for batch in itertools.batched(sample, _BATCH_SIZE, strict=False):
            encoder(**tokenizer(list(batch), padding=True, return_tensors="pt"))

    rate = len(texts) / measure_best_time(partial(score_texts, texts))
    peer_rate = len(sample) / measure_best_time(encode_sample, 1)
    return {"Posts": {"Ours": rate, "MPNet": peer_rate, "Ratio": rate / peer_rate}}


if __name__ == "__main__":
    main(measure_transformer)
