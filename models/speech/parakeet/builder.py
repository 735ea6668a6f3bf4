"""Builds an ONNX graph whose weights go straight to a file, so that no copy of them stays in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

FUSED = "com.microsoft"
PAGE = 4096
BLOCK = 128

Array = NDArray[Any]
Value = str | Array | np.generic
"""The name of an input or an operator's output, or a constant."""


def integers(*values: int) -> Array:
    return np.array(values, np.int64)


class Graph:
    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        return self._node(operator, inputs, 1, attributes)[0]

    def split(self, value: str, parts: int, axis: int) -> list[str]:
        return self._node("Split", [value], parts, {"axis": axis, "num_outputs": parts})

    def dense(self, rows: str, matrix: Array) -> str:
        """In seven bits, since without VNNI x86 sums of eight would saturate. Each row has a scale of its own."""
        matrix = matrix.reshape(len(matrix), -1)
        scales = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-12)) / 63
        rounded = np.rint(matrix / scales[:, None]).astype(np.int8).T
        peaks = self.add("Add", self.add("ReduceMax", self.add("Abs", rows), integers(-1)), np.float32(1e-9))
        product = self.add("DynamicQuantizeMatMul", self.add("Div", rows, peaks), rounded, scales, domain=FUSED)
        return self.add("Mul", product, peaks)

    def fine_dense(self, rows: str, matrix: Array, bias: Array) -> str:
        """In eight bits, with a scale for each block: slower, and closer to the original."""
        blocks = matrix.reshape(len(matrix), -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), np.float32(1e-12)) / 127
        rounded = (np.rint(blocks / scales) + 128).astype(np.uint8)
        sizes = {"N": len(matrix), "K": matrix.shape[1], "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.add("Add", self.add("MatMulNBits", rows, rounded, scales.ravel(), domain=FUSED, **sizes), bias)

    def save(self, file: Path, inputs: Mapping[str, tuple[int, Sequence[int | str]]], outputs: Sequence[str]) -> None:
        """`inputs` gives the element type and the shape of each."""
        taken = [helper.make_tensor_value_info(name, kind, shape) for name, (kind, shape) in inputs.items()]
        given = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        body = helper.make_graph(self._nodes, file.stem, taken, given, self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
        file.write_bytes(helper.make_model(body, ir_version=9, opset_imports=versions).SerializeToString())

    def _node(self, operator: str, inputs: Sequence[Value], count: int, attributes: dict[str, Any]) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        outputs = [f"value{len(self._nodes)}.{at}" for at in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        if array.nbytes < PAGE:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % PAGE))  # onnxruntime maps the file by whole pages
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        place = {"location": Path(self._weights.name).name, "offset": self._weights.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(array.tobytes())
        self._constants.append(tensor)
        return name
