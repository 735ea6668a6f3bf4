"""Writes the checkpoint as three ONNX graphs: the encoder of sound, the predictor of text, and their joint."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from . import layout
from .builder import Array, Graph, integers
from .layout import HEAD_WIDTH, HEADS, KERNEL, LAYERS, MAX_STEPS, WIDTH

FLOAT, INTEGER = TensorProto.FLOAT, TensorProto.INT64
CHANNELS = 256
_SUBSAMPLING = ((0, 2, 1), (2, 2, CHANNELS), (3, 1, 1), (5, 2, CHANNELS), (6, 1, 1))  # layer, stride, groups

Weights = Callable[[str], Array]


def write(checkpoint: Path, vocabulary: Path, encoder: Path) -> None:
    """The other files go beside `encoder`."""

    def weights(name: str) -> Array:
        # An open file keeps all that was read from it in memory.
        with safe_open(checkpoint, "np") as tensors:
            return np.asarray(tensors.get_tensor(name))

    numbers = json.loads(vocabulary.read_bytes())["model"]["vocab"]
    encoder.with_name(layout.TOKENS).write_text(json.dumps(sorted(numbers, key=numbers.get)[: layout.BLANK]))
    stored = encoder.with_name("weights.bin")
    stored.unlink(missing_ok=True)  # a tess that is listening has the old one mapped
    with stored.open("wb") as out:
        _predictor(Graph(out), weights, encoder.with_name(layout.PREDICTOR))
        _joint(Graph(out), weights, encoder.with_name(layout.JOINT))
        _Encoder(Graph(out), weights).save(encoder)


class _Encoder:
    """A FastConformer that takes the newest steps, and what each layer kept of the earlier ones.

    `mel` may start `skip` steps early, since the subsampling looks back. With nothing kept it is the plain model.
    """

    def __init__(self, graph: Graph, weights: Weights) -> None:
        self._graph, self._weights, self._add = graph, weights, graph.add
        angles = np.arange(MAX_STEPS - 1, -MAX_STEPS, -1)[:, None] / 10000 ** (np.arange(0, WIDTH, 2) / WIDTH)
        self._distances = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(-1, WIDTH).astype(np.float32)
        self._state = self._subsampled()
        add, zero, one = graph.add, np.int64(0), np.int64(1)
        new, self._earlier = add("Shape", self._state, end=1), add("Shape", "kept0", end=1)
        every = add("Add", self._earlier, new)
        queries, keys = (add("Range", zero, add("Squeeze", count), one) for count in (new, every))
        apart = add("Add", add("Sub", keys, add("Unsqueeze", queries, integers(1))), add("Sub", new, one))
        self._apart = add("Expand", apart, add("Concat", integers(HEADS), new, every, axis=0))
        self._reach = add("Sub", integers(MAX_STEPS), every), add("Add", integers(MAX_STEPS - 1), new)

    def save(self, file: Path) -> None:
        kept = [self._layer(number) for number in range(LAYERS)]
        projected = self._graph.dense(self._state, self._weights("encoder_projector.weight"))
        sound = self._add("Add", projected, self._weights("encoder_projector.bias"))
        inputs: dict[str, tuple[int, list[int | str]]] = {"mel": (FLOAT, ["mels", layout.MELS]), "skip": (INTEGER, [1])}
        inputs |= {f"kept{number}": (FLOAT, ["earlier", layout.KEPT_WIDTH]) for number in range(LAYERS)}
        self._graph.save(file, inputs, [sound, *kept])

    def _subsampled(self) -> str:
        add, weights = self._add, _under(self._weights, "encoder.subsampling")
        state = add("Unsqueeze", "mel", integers(0, 1))
        for number, stride, groups in _SUBSAMPLING:
            filters = weights(f"layers.{number}.weight"), weights(f"layers.{number}.bias")
            state = add("Conv", state, *filters, strides=[stride] * 2, pads=[stride - 1] * 4, group=groups)
            state = add("Relu", state) if groups == 1 else state
        flat = integers(-1, CHANNELS * layout.MELS // layout.MELS_PER_STEP)
        state = self._from(add("Reshape", add("Transpose", state, perm=[0, 2, 1, 3]), flat), "skip")
        return add("Add", self._graph.dense(state, weights("linear.weight")), weights("linear.bias"))

    def _layer(self, number: int) -> str:
        """Returns what is kept of the new steps."""
        weights = _under(self._weights, f"encoder.layers.{number}")
        old_keys, old_values, old_gated = self._graph.split(f"kept{number}", 3, axis=1)
        self._feed_forward(weights, 1)
        keys, values = self._attend(weights, old_keys, old_values)
        gated = self._convolve(weights, old_gated)
        self._feed_forward(weights, 2)
        self._state = self._normed(weights, "norm_out")
        return self._add("Concat", keys, values, gated, axis=1)

    def _feed_forward(self, weights: Weights, number: int) -> None:
        own, dense = _under(weights, f"feed_forward{number}"), self._graph.dense
        wide = self._silu(dense(self._normed(weights, f"norm_feed_forward{number}"), own("linear1.weight")))
        self._state = self._add("Add", self._state, dense(wide, own("linear2.weight") / 2))

    def _attend(self, weights: Weights, old_keys: str, old_values: str) -> tuple[str, str]:
        add, own, dense = self._add, _under(weights, "self_attn"), self._graph.dense

        def by_head(rows: str, order: tuple[int, ...] = (1, 0, 2)) -> str:
            return add("Transpose", add("Reshape", rows, integers(-1, HEADS, HEAD_WIDTH)), perm=order)

        together = np.concatenate([own(f"{part}_proj.weight") for part in "qkv"])
        rows, keys, values = self._graph.split(dense(self._normed(weights, "norm_self_att"), together), 3, axis=1)
        queries = by_head(rows)
        table = (self._distances @ own("relative_k_proj.weight").T).reshape(-1, HEADS, HEAD_WIDTH).transpose(1, 2, 0)
        distances = add("Cast", add("Slice", table.astype(np.float16), *self._reach, integers(2)), to=FLOAT)
        all_keys = by_head(add("Concat", old_keys, keys, axis=0), (1, 2, 0))
        by_content = add("MatMul", add("Add", queries, own("bias_u")[:, None]), all_keys)
        by_distance = add("MatMul", add("Add", queries, own("bias_v")[:, None]), distances)
        scores = add("Add", by_content, add("GatherElements", by_distance, self._apart, axis=2))
        shares = add("Softmax", add("Mul", scores, np.float32(HEAD_WIDTH**-0.5)))
        seen = add("MatMul", shares, by_head(add("Concat", old_values, values, axis=0)))
        seen = add("Reshape", add("Transpose", seen, perm=[1, 0, 2]), integers(-1, WIDTH))
        self._state = add("Add", self._state, dense(seen, own("o_proj.weight")))
        return keys, values

    def _convolve(self, weights: Weights, old_gated: str) -> str:
        add, own, dense = self._add, _under(weights, "conv"), self._graph.dense
        wide = dense(self._normed(weights, "norm_conv"), own("pointwise_conv1.weight"))
        signal, gate = self._graph.split(wide, 2, axis=1)
        gated = add("Mul", signal, add("Sigmoid", gate))
        # The batch norm that follows is folded into the filters.
        gain = own("norm.weight") / np.sqrt(own("norm.running_var") + np.float32(1e-5))
        filters = (own("depthwise_conv.weight") * gain[:, None, None])[:, :, None]
        bias = own("norm.bias") - gain * own("norm.running_mean")
        channels = add("Reshape", add("Transpose", add("Concat", old_gated, gated, axis=0)), integers(1, WIDTH, 1, -1))
        channels = add("Conv", channels, filters, bias, pads=[0, KERNEL // 2] * 2, group=WIDTH)
        rows = self._from(add("Transpose", add("Reshape", channels, integers(WIDTH, -1))), self._earlier)
        self._state = add("Add", self._state, dense(self._silu(rows), own("pointwise_conv2.weight")))
        return gated

    def _normed(self, weights: Weights, name: str) -> str:
        return self._add("LayerNormalization", self._state, weights(f"{name}.weight"), weights(f"{name}.bias"))

    def _silu(self, rows: str) -> str:
        return self._add("Mul", rows, self._add("Sigmoid", rows))

    def _from(self, rows: str, start: str) -> str:
        return self._add("Slice", rows, start, integers(2 * MAX_STEPS))


def _predictor(graph: Graph, weights: Weights, file: Path) -> None:
    """One step of two LSTM layers."""
    add, own = graph.add, _under(weights, "decoder")
    rows = add("Cast", add("Gather", own("embedding.weight").astype(np.float16), "token"), to=FLOAT)
    before, after = graph.split("state", 4, axis=1), []
    for number in range(2):
        hidden, cell = before[2 * number : 2 * number + 2]
        matrix = np.hstack([own(f"lstm.weight_ih_l{number}"), own(f"lstm.weight_hh_l{number}")])
        bias = own(f"lstm.bias_ih_l{number}") + own(f"lstm.bias_hh_l{number}")
        gates = graph.fine_dense(add("Concat", rows, hidden, axis=1), matrix, bias)
        admit, keep, update, show = graph.split(gates, 4, axis=1)
        cell = add(
            "Add", add("Mul", add("Sigmoid", keep), cell), add("Mul", add("Sigmoid", admit), add("Tanh", update))
        )
        rows = add("Mul", add("Sigmoid", show), add("Tanh", cell))
        after += [rows, cell]
    text = graph.fine_dense(rows, own("decoder_projector.weight"), own("decoder_projector.bias"))
    inputs: dict[str, tuple[int, list[int | str]]] = {"token": (INTEGER, ["n"])}
    graph.save(file, inputs | {"state": (FLOAT, ["n", layout.STATE_WIDTH])}, [text, add("Concat", *after, axis=1)])


def _joint(graph: Graph, weights: Weights, file: Path) -> None:
    scores = graph.fine_dense(graph.add("Relu", "sum"), weights("joint.head.weight"), weights("joint.head.bias"))
    graph.save(file, {"sum": (FLOAT, ["n", layout.JOINT_WIDTH])}, [scores])


def _under(weights: Weights, prefix: str) -> Weights:
    return lambda name: weights(f"{prefix}.{name}")
