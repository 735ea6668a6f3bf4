"""The embedded parser's weights, stored as a coarse difference from the hub's encoder."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Arrays = dict[str, NDArray[Any]]

HEADS = 12
EPSILON = 1e-12
STEP = 0.5  # of a row's spread: about three bits a weight once compressed
_STEPS = ".steps"


def read_base(file: Path) -> Arrays:
    """A BERT checkpoint without the parts that tagging does not use."""
    return {name: array for name, array in load_file(file).items() if "pooler" not in name and "_ids" not in name}


def layers(weights: Arrays) -> list[str]:
    count = sum(name.endswith("intermediate.dense.bias") for name in weights)
    return [f"encoder.layer.{number}" for number in range(count)]


def save(file: Path, base: Arrays, tuned: Arrays) -> None:
    """It rounds at random, since further training moves most weights by less than half a step."""
    stored: dict[str, Any] = {}
    random = np.random.default_rng(0)
    for name, array in tuned.items():
        change = array - base.get(name, 0)
        if name.startswith("encoder") and array.ndim == 2:
            steps = (STEP * change.std(axis=1, keepdims=True)).clip(1e-8)
            rounded = np.floor(change / steps + random.random(change.shape))
            stored |= {name: rounded.clip(-127, 127).astype(np.int8), name + _STEPS: steps}
        else:
            stored[name] = change.astype(np.float16)
    np.savez_compressed(file, **stored)


def apply(file: Path, base: Arrays) -> Arrays:
    """The tuned weights."""
    with np.load(file) as stored:
        changes = {
            name: stored[name].astype(np.float32) * stored.get(name + _STEPS, 1)
            for name in stored
            if not name.endswith(_STEPS)
        }
    return base | {name: change + base.get(name, 0) for name, change in changes.items()}
