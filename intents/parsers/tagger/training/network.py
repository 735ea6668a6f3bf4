"""The encoder and its tagging head in torch. `models.tagger.graph` is the same network for onnxruntime."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from .....models.tagger import adapter
from .....models.tagger.adapter import Arrays

# These two stay as they are, so that words and lengths that training never saw keep their meaning.
WORDS, PLACES = "embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"


class Network:
    def __init__(self, base: Arrays, hints: int, outputs: int, device: str) -> None:
        self.base = base
        self.width = width = base[WORDS].shape[1]
        weights = {name: torch.tensor(array) for name, array in base.items()} | {
            "hints.weight": torch.randn(hints, width) * 0.01,
            "head.weight": torch.randn(outputs, width) * 0.02,
            "head.bias": torch.zeros(outputs),
        }
        self.weights = {name: weight.to(device) for name, weight in weights.items()}
        self.trained = {
            name: weight.requires_grad_() for name, weight in self.weights.items() if name not in (WORDS, PLACES)
        }

    def __call__(self, ids: Any, hints: Any, places: Any, shift: Any, dropout: float) -> Any:
        """Scores for each token. A row holds several sentences, each from place 0, that do not see each other."""
        weights = self.weights
        sentence = (places == 0).cumsum(-1)
        apart = (sentence[:, :, None] != sentence[:, None, :])[:, None]
        state = weights[WORDS][ids] + weights[PLACES][places] + weights["embeddings.token_type_embeddings.weight"][0]
        state = self._norm(state + shift + functional.embedding(hints, weights["hints.weight"]), "embeddings")
        state = functional.dropout(state, dropout)
        for layer in adapter.layers(self.base):
            state = self._layer(state, apart, layer, dropout)
        return self._dense(functional.dropout(state, dropout), "head").float()

    def _layer(self, state: Any, apart: Any, layer: str, dropout: float) -> Any:
        query, key, value = (
            self._dense(state, f"{layer}.attention.self.{part}").unflatten(-1, (adapter.HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        # Written out, because the backward pass of torch's fused attention is many times slower on a CPU.
        shares = (query * query.shape[-1] ** -0.5 @ key.mT).masked_fill(apart, -1e4).softmax(-1)
        seen = (shares @ value).transpose(1, 2).flatten(2)
        seen = functional.dropout(self._dense(seen, f"{layer}.attention.output.dense"), dropout)
        state = self._norm(state + seen, f"{layer}.attention.output")
        wide = functional.gelu(self._dense(state, f"{layer}.intermediate.dense"))
        change = functional.dropout(self._dense(wide, f"{layer}.output.dense"), dropout)
        return self._norm(state + change, f"{layer}.output")

    def _dense(self, state: Any, name: str) -> Any:
        return functional.linear(state, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, state: Any, name: str) -> Any:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(state, scale.shape, scale, shift, adapter.EPSILON)

    def arrays(self) -> Arrays:
        return {name: np.array(weight.detach().cpu().numpy()) for name, weight in self.trained.items()}
