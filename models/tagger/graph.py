"""Writes the tuned encoder as an ONNX graph of fused, 8-bit operators."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from . import adapter
from .adapter import Arrays

FUSED = "com.microsoft"


class _Graph:
    def __init__(self, weights: Arrays) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add an operator on named values and arrays, and return its output's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, array: Any) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def embed(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"]
        scales = abs(words).max(axis=1, keepdims=True) / 127
        rows = self.add("Gather", (words / scales).round().astype(np.int8), "ids")
        state = self.add("Mul", self.add("Cast", rows, to=TensorProto.FLOAT), self.add("Gather", scales, "ids"))
        state = self.add("Add", state, self.add("Gather", self.weights["hints.weight"], "hints"))
        kind = self.weights["embeddings.token_type_embeddings.weight"][0]
        places = self.add("Gather", self.weights["embeddings.position_embeddings.weight"] + kind, "places")
        return self.norm(state, places, "embeddings")

    def layer(self, state: str, name: str) -> str:
        parts = [self.dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        seen = self.add("MultiHeadAttention", *parts, domain=FUSED, num_heads=adapter.HEADS)
        state = self.norm(state, self.dense(seen, f"{name}.attention.output.dense"), f"{name}.attention.output")
        wide = self.add("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=FUSED)
        return self.norm(state, self.dense(wide, f"{name}.output.dense"), f"{name}.output")

    def dense(self, state: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"]
        scales = abs(matrix).max(axis=1) / 63  # seven bits: without VNNI, x86 sums of eight would saturate
        rounded = (matrix.T / scales).round().astype(np.int8)
        return self.add("DynamicQuantizeMatMul", state, rounded, scales, "", self.weights[f"{name}.bias"], domain=FUSED)

    def norm(self, state: str, change: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return self.add("SkipLayerNormalization", state, change, scale, shift, domain=FUSED, epsilon=adapter.EPSILON)


def write(weights: Arrays, file: Path) -> None:
    graph = _Graph(weights)
    state = graph.embed()
    for name in adapter.layers(weights):
        state = graph.layer(state, name)
    scores = graph.add("Add", graph.add("MatMul", state, weights["head.weight"].T), weights["head.bias"])
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("ids", "hints", "places")]
    outputs = [helper.make_tensor_value_info(scores, TensorProto.FLOAT, None)]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    body = helper.make_graph(graph.nodes, "tagger", inputs, outputs, graph.constants)
    onnx.save(helper.make_model(body, opset_imports=versions, ir_version=8), file, format="protobuf")
