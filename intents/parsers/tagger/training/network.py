"""The encoder and its tagging head in torch. `models.tagger.graph` is the same network for onnxruntime."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from .....models.tagger import adapter
from .....models.tagger.adapter import Arrays
from ..hints import Hint

# These two stay as they are, so that words and lengths that training never saw keep their meaning.
WORDS, PLACES = "embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"
ADDED = ("hints.", "head.")
SETTLED = 3  # lowest layers, which further training leaves alone since that makes it a fifth quicker
UNLIKELY = -2.0
DROPOUT = 0.1


class Network:
    def __init__(self, start: Arrays, had: Sequence[str], outputs: Sequence[str], device: str) -> None:
        """`start` is the hub's encoder, or a trained network whose outputs were `had`. Others start from nothing."""
        self.layers = adapter.layers(start)
        self.width = width = start[WORDS].shape[1]
        self.dropout = DROPOUT
        given = {name: torch.tensor(array) for name, array in start.items()}
        head = {
            "head.weight": torch.randn(len(outputs), width) * 0.02,
            "head.bias": torch.full([len(outputs)], UNLIKELY),
        }
        for name, rows in head.items():
            for output in {*had} & {*outputs}:
                rows[outputs.index(output)] = given[name][had.index(output)]
        weights = {"hints.weight": torch.randn(len(Hint), width) * 0.01} | given | head
        self.weights = {name: weight.to(device) for name, weight in weights.items()}
        kept = (WORDS, PLACES)
        settled = ("embeddings.", "hints.", *(f"{layer}." for layer in self.layers[:SETTLED])) if had else kept
        self.trained = {
            name: weight.requires_grad_() for name, weight in self.weights.items() if not name.startswith(settled)
        }

    def __call__(self, ids: Any, hints: Any, places: Any, nudge: Any) -> Any:
        """Scores for each token. A row holds several sentences, each from place 0, that do not see each other.

        `nudge` is added to the tokens' vectors.
        """
        weights = self.weights
        sentence = (places == 0).cumsum(-1)
        apart = (sentence[:, :, None] != sentence[:, None, :])[:, None]
        state = weights[WORDS][ids] + weights[PLACES][places] + weights["embeddings.token_type_embeddings.weight"][0]
        state = self._norm(state + functional.embedding(hints, weights["hints.weight"]), "embeddings")
        state = self._dropped(state + nudge)
        for layer in self.layers:
            state = self._layer(state, apart, layer)
        return self._dense(state, "head").float()

    def _layer(self, state: Any, apart: Any, layer: str) -> Any:
        query, key, value = (
            self._dense(state, f"{layer}.attention.self.{part}").unflatten(-1, (adapter.HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        # Written out, because the backward pass of torch's fused attention is many times slower on a CPU.
        shares = (query * query.shape[-1] ** -0.5 @ key.mT).masked_fill(apart, -1e4).softmax(-1)
        seen = (shares @ value).transpose(1, 2).flatten(2)
        seen = self._dense(seen, f"{layer}.attention.output.dense")
        state = self._norm(state + self._dropped(seen), f"{layer}.attention.output")
        wide = functional.gelu(self._dense(state, f"{layer}.intermediate.dense"))
        change = self._dense(wide, f"{layer}.output.dense")
        return self._norm(state + self._dropped(change), f"{layer}.output")

    def _dropped(self, state: Any) -> Any:
        return functional.dropout(state, self.dropout)

    def _dense(self, state: Any, name: str) -> Any:
        return functional.linear(state, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, state: Any, name: str) -> Any:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(state, scale.shape, scale, shift, adapter.EPSILON)

    def arrays(self) -> Arrays:
        tuned = {name: weight for name, weight in self.weights.items() if name not in (WORDS, PLACES)}
        return {name: np.array(weight.detach().cpu().numpy()) for name, weight in tuned.items()}
