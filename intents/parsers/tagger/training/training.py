"""The training loop."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from .....models import downloads
from .....models.tagger import adapter, tagger
from .. import tags
from ..hints import Hint
from .generator import Generator, Sample
from .network import Network

RATE, NEW_RATE = 2e-4, 1.5e-3  # for the encoder, and for the weights that start from nothing
WARM_UP = 0.04
ROWS, ROW_TOKENS = 10, 80
DROPOUT, MASKED = 0.1, 0.02
MASK = 103
SMOOTHING = 0.01

log = logging.getLogger(__name__)


class Token(NamedTuple):
    id: int = 0
    hint: int = 0
    place: int = 0
    verb: int = 0
    role: int = 0
    start: int = 0
    length: int = 0
    """Of its sentence, or 0 for a token that stands for no word."""


def train(sentences: int, seed: int, start: Path | None, out: Path) -> None:
    torch.manual_seed(seed)
    downloads.fetch(tagger.REPO, tagger.VOCABULARY)
    base = adapter.read_base(downloads.fetch(tagger.REPO, tagger.CHECKPOINT))
    network = Network(base, len(Hint), tags.OUTPUTS)
    if start:
        network.load(adapter.apply(start, base))
    generator = Generator(seed)
    groups = [
        {"params": [weight for name, weight in network.trained.items() if (name in base) == old], "peak": rate}
        for old, rate in ((True, RATE), (False, NEW_RATE))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    losses = []
    for progress, batch in _batches(generator, sentences):
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        losses.append(_step(network, optimizer, batch))
        if len(losses) == 100:
            log.info("%3.0f%%  loss %.3f", 100 * progress, sum(losses) / len(losses))
            losses.clear()
    adapter.save(out, base, network.arrays())


def _batches(generator: Generator, sentences: int) -> Iterator[tuple[float, Any]]:
    """Rows packed with sentences, so that little is padding, and how far through they are."""
    rows: list[list[Token]] = [[] for _ in range(ROWS)]
    waiting: list[list[Token]] = []
    for count in range(sentences):
        if len(sentence := _encode(generator.sample())) > ROW_TOKENS:
            continue
        waiting = [left for left in (*waiting, sentence) if not _place(left, rows)]
        if len(waiting) > ROWS:
            yield count / sentences, torch.tensor([row + [Token()] * (ROW_TOKENS - len(row)) for row in rows])
            rows = [[] for _ in range(ROWS)]


def _place(sentence: list[Token], rows: list[list[Token]]) -> bool:
    for row in rows:
        if len(row) + len(sentence) <= ROW_TOKENS:
            row.extend(sentence)
            return True
    return False


def _encode(sample: Sample) -> list[Token]:
    ids, hints, sizes = tagger.tokens(sample.words, sample.hints)
    by_word = zip(sample.verbs, sample.roles, sample.starts, sizes, strict=True)
    labels = [
        (tags.VERBS.index(verb), tags.ROLES.index(role), int(start), len(ids) - 2)
        for verb, role, start, size in by_word
        for _ in range(size)
    ]
    return [Token(ids[at], hints[at], at, *label) for at, label in enumerate([(), *labels, ()])]


def _step(network: Network, optimizer: Any, batch: Any) -> float:
    ids, hints, places, *labels = batch.unbind(-1)
    labelled = labels[-1] > 0
    verbs, roles, starts, lengths = (label[labelled] for label in labels)
    ids = ids.masked_fill(labelled & (torch.rand(ids.shape) < MASKED), MASK)
    with torch.autocast("cpu", dtype=torch.bfloat16, enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        scores = network(ids, hints, places, DROPOUT)[labelled]
    verb = functional.cross_entropy(scores[:, tags.VERB_SCORES], verbs, reduction="none", label_smoothing=SMOOTHING)
    role = functional.cross_entropy(scores[:, tags.ROLE_SCORES], roles)
    start = functional.binary_cross_entropy_with_logits(scores[:, tags.START_SCORE], starts.float())
    shares = lengths**-0.5  # a short command must not be drowned by the many tokens of long ones
    loss = (verb * shares).sum() / shares.sum() + 2 * role + 3 * start
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.trained.values(), 1.0, foreach=True)
    optimizer.step()
    optimizer.zero_grad()
    return float(loss.item())
