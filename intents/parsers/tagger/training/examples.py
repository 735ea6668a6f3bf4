"""Sentences from the phrase files with their true clauses."""

import numpy as np

from .....base.words import split_pieces
from ....plan.clause import Clause
from .. import decoding, tags
from .generator import Generator, Sample

CERTAIN = 20.0


def labelled(count: int, seed: int = 0) -> list[tuple[str, list[Clause]]]:
    """Without slips of typing or hearing, except in names."""
    generator = Generator(seed)
    texts = (generator.sample(rough=False) for _ in range(count))
    return [(sample.text, clauses(sample)) for sample in texts]


def clauses(sample: Sample) -> list[Clause]:
    """What a faultless model would make of a sample."""
    scores = np.full((len(sample.words), tags.OUTPUTS), -CERTAIN)
    for row, verb, role, start in zip(scores, sample.verbs, sample.roles, sample.starts, strict=True):
        row[tags.VERB_SCORES][tags.VERBS.index(verb)] = CERTAIN
        row[tags.ROLE_SCORES][tags.ROLES.index(role)] = CERTAIN
        row[tags.START_SCORE] = CERTAIN if start else -CERTAIN
    return decoding.clauses(sample.text, split_pieces(sample.text), scores, sample.hints)
