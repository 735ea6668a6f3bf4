"""The encoder and its tagging head in torch. `models.tagger.graph` is the same network for onnxruntime."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from .....models.bert import PLACES, WORDS, Bert
from .....models.tagger import adapter
from .....models.tagger.adapter import Arrays
from ..hints import Hint

ADDED = ("hints.", "head.")
SETTLED = 3  # lowest layers, which further training leaves alone since that makes it a fifth quicker
UNLIKELY = -2.0


class Network(Bert):
    def __init__(self, start: Arrays, had: Sequence[str], outputs: Sequence[str], device: str) -> None:
        """`start` is the hub's encoder, or a trained network whose outputs were `had`. Others start from nothing."""
        width = start[WORDS].shape[1]
        given = {name: torch.tensor(array) for name, array in start.items()}
        head = {
            "head.weight": torch.randn(len(outputs), width) * 0.02,
            "head.bias": torch.full([len(outputs)], UNLIKELY),
        }
        for name, rows in head.items():
            for output in {*had} & {*outputs}:
                rows[outputs.index(output)] = given[name][had.index(output)]
        weights = {"hints.weight": torch.randn(len(Hint), width) * 0.01} | given | head
        super().__init__({name: weight.to(device) for name, weight in weights.items()}, adapter.layers(start))
        kept = (WORDS, PLACES)  # so that words and lengths that training never saw keep their meaning
        settled = ("embeddings.", "hints.", *(f"{layer}." for layer in self.layers[:SETTLED])) if had else kept
        self.trained = {
            name: weight.requires_grad_() for name, weight in self.weights.items() if not name.startswith(settled)
        }

    def __call__(self, ids: Any, hints: Any, places: Any) -> Any:
        """Scores for each token."""
        state = self.encode(ids, places, functional.embedding(hints, self.weights["hints.weight"]))
        return self._dense(state, "head").float()

    def arrays(self) -> Arrays:
        tuned = {name: weight for name, weight in self.weights.items() if name not in (WORDS, PLACES)}
        return {name: np.array(weight.detach().cpu().numpy()) for name, weight in tuned.items()}
