"""The encoder's tuning: a low-rank change to each matrix of the hub's 8-bit ONNX graph."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from .network import Floats

UP, DOWN = ".up", ".down"
"""A matrix changes by the product of the two arrays whose names are its own with these endings."""
_ROUNDED = "_quantized"
LEVELS = 63  # seven bits: without VNNI, x86 sums of eight would saturate


class Graph:
    def __init__(self, file: Path) -> None:
        self.model = onnx.load(file)
        self._tensors = {tensor.name: tensor for tensor in self.model.graph.initializer}
        self.matrices = {
            ".".join(node.name.split("/")[1:-1]): node.input[1].removesuffix(_ROUNDED)
            for node in self.model.graph.node
            if node.op_type == "MatMulInteger"
        }
        """What the graph calls each matrix, by its name in a checkpoint."""

    def weights(self) -> dict[str, Floats]:
        """As a checkpoint has them."""
        tables = [name.removesuffix(_ROUNDED) for name in self._tensors if name.endswith(f".weight{_ROUNDED}")]
        return (
            {name: self._array(name) for name in self._tensors if name.endswith((".bias", "LayerNorm.weight"))}
            | {name: self._unrounded(name) for name in tables}
            | {f"{name}.weight": self._unrounded(own).T for name, own in self.matrices.items()}
        )

    def change(self, name: str, by: Floats) -> None:
        matrix = self._unrounded(own := self.matrices[name]) + by.T
        scales = abs(matrix).max(axis=0) / LEVELS
        for ending, array in (
            (_ROUNDED, (matrix / scales).round().astype(np.int8)),
            ("_scale", scales),
            ("_zero_point", np.zeros(len(scales), np.int8)),
        ):
            self._tensors[own + ending].CopyFrom(numpy_helper.from_array(array, own + ending))

    def _unrounded(self, name: str) -> Floats:
        rounded, zero, scale = (self._array(name + ending) for ending in (_ROUNDED, "_zero_point", "_scale"))
        return (rounded - zero) * scale

    def _array(self, name: str) -> Floats:
        return np.array(numpy_helper.to_array(self._tensors[name]), np.float32)


def merge(hub: Path, adapter: Path, merged: Path) -> None:
    graph = Graph(hub)
    with np.load(adapter) as stored:
        for name in graph.matrices:
            graph.change(name, stored[name + UP].astype(np.float32) @ stored[name + DOWN].astype(np.float32))
    onnx.save(graph.model, merged, format="protobuf")
