"""Train the context network on the labelled texts."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer
from dataset import END, KNOWN, UNKNOWN, Dataset, Texts, compute_theta
from loss import Loss, LossWeights
from network import Network
from sampling import SOURCE_WEIGHTS, Sampler
from torch import Tensor, nn

LEARNING_RATE, WEIGHT_DECAY, RESIDUAL_DECAY = 5e-3, 0.03, 0.3
MIN_RESIDUAL_USES = 8


def evaluate_network(network: Network, dataset: Dataset, input_ids: Tensor) -> dict[str, float]:
    def predict_scores(texts: Texts) -> tuple[Tensor, Tensor]:
        prediction = network(replace(texts, tokens=input_ids[texts.tokens]))
        return compute_theta(prediction.evidence, dataset.alpha), prediction.ratings

    return dataset.evaluate_predictions("dev", predict_scores)


def export_network(network: Network, words: dict, input_ids: Tensor, output: Path) -> None:
    """Write the weights, and the embedding and row of each bundled word."""
    kept = torch.where(words["is_kept"])[0]
    embeddings = torch.cat([network.embed_words(block) for block in input_ids[kept].split(1 << 16)])
    embeddings *= ((words["kinds"][kept] & KNOWN > 0) | (kept <= END))[:, None]
    arrays = {
        "word_ids": kept.int().diff(prepend=kept.int()[:1]),
        "kinds": words["kinds"][kept].byte(),
        "protected": words["protected"][kept] == 1,
        "rows": words["rows"][kept].half(),
        "embeddings": (embeddings * network.levels).round().char(),
        "levels": torch.tensor(network.levels),
    } | {
        name: values
        for name, values in network.state_dict().items()
        if not name.startswith(("projection", "residuals"))
    }
    np.savez(output, **{name: values.numpy() for name, values in arrays.items()})


def main(
    corpus: Path,
    words_file: Path,
    output: Path,
    steps: int = 4000,
    sizes: tuple[int, int, int, int] = (48, 64, 96, 48),
    levels: int = 15,
    max_replacement_rate: float = 0.5,
    loss_weights: tuple[float, float, float] = (0.15, 0.3, 0.008),
) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    dataset, words = Dataset(corpus), torch.load(words_file)
    # The network numbers only the words that it reads. Other words are UNKNOWN.
    is_read = words["kinds"] & KNOWN > 0
    is_read[: END + 1] = True
    input_ids, numbers = torch.full((len(dataset.words),), UNKNOWN), (is_read.cumsum(0) - 1) * is_read
    input_ids[: len(is_read)] = torch.where(is_read[dataset.aliases], numbers[dataset.aliases], numbers) * is_read
    training_texts = dataset.texts.select_texts(torch.where(dataset.compute_text_weights(SOURCE_WEIGHTS) > 0)[0])
    is_frequent = torch.bincount(input_ids[training_texts.tokens], minlength=int(is_read.sum())) >= MIN_RESIDUAL_USES
    network = Network(
        *(words[name][is_read] for name in ("features", "rows", "kinds")), is_frequent, dataset.alpha, sizes, levels
    )
    sampler = Sampler(dataset, words, input_ids, network, max_replacement_rate)
    loss = Loss(dataset.source_names, dataset.alpha, LossWeights(*loss_weights))

    groups = [
        {"params": [parameter for name, parameter in network.named_parameters() if not name.startswith("residuals")]},
        {"params": network.residuals.parameters(), "weight_decay": RESIDUAL_DECAY, "eps": 1e-4},
        {"params": loss.parameters(), "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, steps, pct_start=0.05, cycle_momentum=False
    )
    for _ in range(steps):
        batch = sampler.draw_batch()
        optimizer.zero_grad()
        loss(network(batch), batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    network.eval().requires_grad_(False)
    print(json.dumps(evaluate_network(network, dataset, input_ids)))
    export_network(network, words, input_ids, output)


if __name__ == "__main__":
    typer.run(main)
