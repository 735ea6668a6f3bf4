"""Retrain the embedded parser: `python -m tess.intents.parsers.tagger.training`. It needs torch; a GPU is optional."""

import argparse
import logging
import os
import sys
from pathlib import Path

from .....models import downloads
from .....models.tagger import adapter, tagger
from .... import table
from .. import tags
from . import batches
from .generator import Generator


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tess.intents.parsers.tagger.training", description=__doc__)
    parser.add_argument("--sentences", type=int, default=100_000, help="how many to draw from the phrase files")
    parser.add_argument("--fresh", action="store_true", help="start from the hub's encoder, not from today's weights")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=tagger.ADAPTER)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # spinning threads stall each other on a busy machine

    table.load("tess.shell.verbs")
    downloads.fetch(tagger.REPO, tagger.VOCABULARY)
    generator = Generator(options.seed)
    if faults := generator.unsaid():
        sys.exit("\n".join(["The phrase files do not fit the verb table:", *faults]))
    source = batches.Source(options.seed)

    from .training import train  # it loads torch, so the source comes first

    base = adapter.read_base(downloads.fetch(tagger.REPO, tagger.CHECKPOINT))
    start, had = (base, []) if options.fresh else (adapter.apply(tagger.ADAPTER, base), tags.trained().outputs)
    with source.pool:
        adapter.save(options.out, base, train(start, had, generator.labels, source, options.sentences, options.seed))
    tags.save(generator.labels, options.out.with_suffix(tagger.LABELS.suffix))


main()
