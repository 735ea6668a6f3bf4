"""A BERT encoder in torch, for training. Its weights go by the names that the hub's checkpoints give them."""

from collections.abc import Sequence
from typing import Any

from torch.nn import functional

from .tagger.adapter import EPSILON, HEADS

WORDS, PLACES = "embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"


class Bert:
    def __init__(self, weights: dict[str, Any], layers: Sequence[str]) -> None:
        self.weights, self.layers = weights, layers

    def encode(self, ids: Any, places: Any, added: Any = 0) -> Any:
        """A vector for each token. A row holds several sentences, each from place 0, that do not see each other.

        `added` joins the tokens' embeddings before they are normalised.
        """
        weights = self.weights
        sentence = (places == 0).cumsum(-1)
        apart = (sentence[:, :, None] != sentence[:, None, :])[:, None]
        state = weights[WORDS][ids] + weights[PLACES][places] + weights["embeddings.token_type_embeddings.weight"][0]
        state = self._norm(state + added, "embeddings")
        for layer in self.layers:
            state = self._layer(state, apart, layer)
        return state

    def _layer(self, state: Any, apart: Any, layer: str) -> Any:
        query, key, value = (
            self._dense(state, f"{layer}.attention.self.{part}").unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        # Written out, because the backward pass of torch's fused attention is many times slower on a CPU.
        shares = (query * query.shape[-1] ** -0.5 @ key.mT).masked_fill(apart, -1e4).softmax(-1)
        seen = (shares @ value).transpose(1, 2).flatten(2)
        seen = self._dense(seen, f"{layer}.attention.output.dense")
        state = self._norm(state + seen, f"{layer}.attention.output")
        wide = functional.gelu(self._dense(state, f"{layer}.intermediate.dense"))
        change = self._dense(wide, f"{layer}.output.dense")
        return self._norm(state + change, f"{layer}.output")

    def _dense(self, state: Any, name: str) -> Any:
        return functional.linear(state, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, state: Any, name: str) -> Any:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(state, scale.shape, scale, shift, EPSILON)
