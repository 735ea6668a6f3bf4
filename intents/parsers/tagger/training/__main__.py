"""Retrain the embedded parser: `python -m tess.intents.parsers.tagger.training`. It needs torch, and no GPU."""

import argparse
import logging
import os
from pathlib import Path

from .....models.tagger import tagger


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tess.intents.parsers.tagger.training", description=__doc__)
    parser.add_argument("--sentences", type=int, default=280_000, help="how many to draw from the phrase files")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tune", type=Path, metavar="ADAPTER", help="start from this adapter, not the hub's model")
    parser.add_argument("--out", type=Path, default=tagger.ADAPTER)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # spinning threads stall each other on a busy machine

    from .training import train

    train(options.sentences, options.seed, options.tune, options.out)


main()
