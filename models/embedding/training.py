"""Tune the encoder on memories.txt: `python -m tess.models.embedding.training`. It needs torch, and one core."""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from .. import downloads
from ..bert import Bert
from ..common_words import COMMON
from ..tagger.adapter import layers
from . import adapter, encoder

MEMORIES = Path(__file__).with_name("memories.txt")
RANK, RATE, WARM_UP = 16, 2e-3, 0.1
BATCH = 48  # passages
WIDTH = 96  # tokens in a row
MIXED = 2  # a real passage is about several things, so each is joined with up to this many others
SHARPNESS, WORD_SHARPNESS = 20, 30
BETWEEN_MEMORIES = 0.3  # the weight of matching a passage's two memories with each other
COMMON_WEIGHT = 0.3
KEPT = 0.6  # of the change: real conversations are found better from part of the way than from its end

Tokens = list[int]


class Tuned(Bert):
    def __init__(self, graph: adapter.Graph) -> None:
        start = graph.weights()
        super().__init__({name: torch.tensor(array) for name, array in start.items()}, layers(start))
        self.trained: dict[str, Any] = {}
        for name in graph.matrices:
            outputs, inputs = start[f"{name}.weight"].shape
            self.trained[name + adapter.UP] = torch.zeros(outputs, RANK).requires_grad_()
            self.trained[name + adapter.DOWN] = (torch.randn(RANK, inputs) * inputs**-0.5).requires_grad_()
        ids = map(encoder.load().tokenizer.token_to_id, (*COMMON, *"!\"#'()*,-./:;?[]_`{}"))
        self.common = torch.tensor([id for id in ids if id is not None])

    def _dense(self, state: Any, name: str) -> Any:
        narrow = functional.linear(state, self.trained[name + adapter.DOWN])
        return super()._dense(state, name) + functional.linear(narrow, self.trained[name + adapter.UP])

    def read(self, texts: Sequence[Tokens]) -> tuple[Any, Any, Any]:
        """Each text's vector, those of its words, and how much each of those tells. A padding word tells nothing."""
        ids, places, starts = _packed(texts)
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            state = self.encode(ids, places).flatten(0, 1)
        sizes, offsets = torch.tensor(list(map(len, texts)))[:, None], torch.arange(max(map(len, texts)))
        at = starts[:, None] + offsets.minimum(sizes - 1)
        tokens = functional.embedding(at, state).float() * (offsets < sizes)[..., None]
        telling = torch.where(torch.isin(ids.flatten()[at], self.common), COMMON_WEIGHT, 1)
        inner = (offsets > 0) & (offsets < sizes - 1)
        return functional.normalize(tokens.sum(1), dim=-1), functional.normalize(tokens, dim=-1), telling * inner

    def loss(self, passages: Sequence[Tokens], memories: Sequence[Tokens]) -> Any:
        """Memories have to pick out their own passage, both as a whole and word by word, as search compares them."""
        (said, said_words, telling), (asked, asked_words, weights) = self.read(passages), self.read(memories)
        own = torch.arange(len(passages))
        nearest = torch.einsum("aik,bjk->abij", asked_words, said_words * (telling == 1)[..., None]).max(-1).values
        by_word = (nearest * weights[:, None]).sum(-1) / weights.sum(-1, keepdim=True)
        first, second = asked.chunk(2)
        return (
            functional.cross_entropy(SHARPNESS * asked @ said.T, own.repeat(2))
            + functional.cross_entropy(WORD_SHARPNESS * by_word, own.repeat(2))
            + BETWEEN_MEMORIES * functional.cross_entropy(SHARPNESS * first @ second.T, own)
        )


def _packed(texts: Sequence[Tokens]) -> tuple[Any, Any, Any]:
    """Full rows of tokens, their places, and where each text starts when the rows are laid end to end."""
    ids, places = torch.zeros(2, len(texts), WIDTH, dtype=torch.long)
    used, starts = [0] * len(texts), torch.zeros(len(texts), dtype=torch.long)
    for at, text in sorted(enumerate(texts), key=lambda each: -len(each[1])):
        row = next(row for row, taken in enumerate(used) if taken + len(text) <= WIDTH)
        span = slice(used[row], used[row] + len(text))
        ids[row, span], places[row, span] = torch.tensor(text), torch.arange(len(text))
        starts[at], used[row] = row * WIDTH + span.start, span.stop
    return ids[: sum(map(bool, used))], places[: sum(map(bool, used))], starts


def _batches(rows: list[list[Tokens]]) -> Iterator[tuple[list[Tokens], list[Tokens]]]:
    """One pass: passages, and then the first and the second memory of each."""
    random.shuffle(rows)
    for start in range(0, len(rows) - BATCH + 1, BATCH):
        batch, others = rows[start : start + BATCH], rows[:start] + rows[start + BATCH :]
        passages = [_joined([row, *random.sample(others, random.randint(0, MIXED))]) for row in batch]
        yield passages, [row[which] for which in (1, 2) for row in batch]


def _joined(rows: list[list[Tokens]]) -> Tokens:
    """The first row's passage, among as many of the others' as fit."""
    first, *_, last = rows[0][0]
    while len(rows) > 1 and sum(len(row[0]) for row in rows) > WIDTH:
        rows.pop()
    random.shuffle(rows)
    return [first, *[token for row in rows for token in row[0][1:-1]][: WIDTH - 2], last]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tess.models.embedding.training", description=__doc__)
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=encoder.ADAPTER)
    options = parser.parse_args()
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)

    hub, _ = (downloads.fetch(encoder.REPO, file) for file in encoder.FILES)
    network, tokenizer = Tuned(adapter.Graph(hub)), encoder.load().tokenizer
    lines = [line for line in MEMORIES.read_text("utf-8").splitlines() if line and not line.startswith("#")]
    rows = [[list(tokenizer.encode(text).ids) for text in line.rsplit(" | ", 2)] for line in lines]
    batches = [batch for _ in range(options.passes) for batch in _batches(rows)]
    optimizer = torch.optim.AdamW(network.trained.values(), weight_decay=0, fused=True)
    for step, batch in enumerate(batches, 1):
        progress = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = RATE * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        network.loss(*batch).backward()
        optimizer.step()
        optimizer.zero_grad()
    arrays = {name: array.detach().half().numpy() for name, array in network.trained.items()}
    np.savez(options.out, **{name: each * (KEPT if name.endswith(adapter.UP) else 1) for name, each in arrays.items()})


if __name__ == "__main__":
    main()
