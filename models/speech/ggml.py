"""Writes a Whisper checkpoint as the q8_0 ggml file that whisper.cpp loads."""

import json
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from safetensors import deserialize

from . import RATE

MAGIC = 0x67676D6C
FILE_Q8_0 = 2007
F32, F16, Q8_0 = 0, 1, 8
BLOCK = 32
FFT_SIZE = 400
_SIZES = (
    "vocab_size", "max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers",
    "max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers", "num_mel_bins",
)  # fmt: skip
_NAMES = {
    "model.": "",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "layers": "blocks",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def convert(config: Path, vocabulary: dict[str, int], weights: Sequence[Path], target: Path) -> None:
    sizes = json.loads(config.read_bytes())
    with target.open("wb") as out:
        _integers(out, MAGIC, *(sizes[name] for name in _SIZES), FILE_Q8_0)
        filters = mel_filters(sizes["num_mel_bins"])
        _integers(out, *filters.shape)
        out.write(filters.tobytes())
        tokens = _tokens(vocabulary)
        _integers(out, len(tokens))
        for token in tokens:
            _integers(out, len(token))
            out.write(token)
        for name, tensor in _tensors(weights):
            _write_tensor(out, name, tensor)


def mel_filters(count: int, fft_size: int = FFT_SIZE) -> NDArray[np.float32]:
    """Slaney's filter bank, which newer checkpoints no longer carry: linear up to 1 kHz (15 mel), then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, count + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))[:, None]
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(fft_size, 1 / RATE)
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clip(min=0)
    return np.asarray(triangles * 2 / (high - low), "<f4")


def _integers(out: BinaryIO, *values: int) -> None:
    out.write(struct.pack(f"<{len(values)}i", *values))


def _tokens(vocabulary: dict[str, int]) -> list[bytes]:
    """The bytes of each ordinary token. GPT-2 writes a byte that does not print as a character from U+0100 up."""
    plain = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    moved = {0x100 + at: byte for at, byte in enumerate(sorted(set(range(256)) - set(plain)))}
    ordinary = (token for token in vocabulary if not re.fullmatch(r"<\|.+\|>", token))
    return [token.translate(moved).encode("latin-1") for token in sorted(ordinary, key=vocabulary.__getitem__)]


def _tensors(weights: Sequence[Path]) -> Iterator[tuple[str, NDArray[np.float32]]]:
    for file in weights:
        tensors = dict(deserialize(file.read_bytes()))  # type: ignore[no-untyped-call]
        for name, stored in sorted(tensors.items()):
            if name != "proj_out.weight":  # a copy of the token embedding
                yield re.sub("|".join(map(re.escape, _NAMES)), lambda part: _NAMES[part[0]], name), _floats(stored)


def _floats(stored: dict[str, Any]) -> NDArray[np.float32]:
    if stored["dtype"] == "BF16":  # the upper half of a float32; numpy has no such type
        values = (np.frombuffer(stored["data"], "<u2").astype("<u4") << 16).view("<f4")
    else:
        values = np.frombuffer(stored["data"], {"F32": "<f4", "F16": "<f2"}[stored["dtype"]])
    return np.asarray(values, np.float32).reshape(stored["shape"])


def _write_tensor(out: BinaryIO, name: str, tensor: NDArray[np.float32]) -> None:
    if tensor.ndim == 1 or name.endswith("positional_embedding"):
        kind, data = F32, tensor.tobytes()
    elif tensor.ndim == 3:
        kind, data = F16, tensor.astype("<f2").tobytes()
    else:
        kind, data = Q8_0, _quantized(tensor)
    shape = (*tensor.shape, 1) if ".conv" in name and tensor.ndim == 1 else tensor.shape
    _integers(out, len(shape), len(name), kind, *reversed(shape))
    out.write(name.encode() + data)


def _quantized(matrix: NDArray[np.float32]) -> bytes:
    values = matrix.reshape(-1, BLOCK)
    scales = np.abs(values).max(axis=1, keepdims=True) / 127
    blocks = np.empty(len(values), [("scale", "<f2", 1), ("steps", "i1", BLOCK)])
    blocks["scale"], blocks["steps"] = scales, np.rint(values / np.where(scales > 0, scales, 1))
    return blocks.tobytes()
