"""The training loop."""

import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from .....models.tagger import adapter, tagger
from .....models.tagger.adapter import Arrays
from ..hints import Hint
from ..tags import Tags
from .network import Network

WARM_UP = 0.05
MASK = 103
SMOOTHING = 0.02

log = logging.getLogger(__name__)


class Settings(NamedTuple):
    rate: float = 1.5e-4
    new_rate: float = 2e-3  # for the weights that start from nothing
    rows: int = 64  # in a batch
    dropout: float = 0.1
    masked: float = 0.04
    push: float = 0.0
    """How far a second pass moves each token the way that hurts most, which teaches it to hold for nearby words."""


def train(base: Arrays, labels: Tags, rows: Any, out: Path, settings: Settings, seed: int = 1) -> None:
    """Write the weights to `out`, and their labels beside them."""
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = Network(base, len(Hint), labels.outputs, device)
    groups = [
        {"params": [weight for name, weight in network.trained.items() if (name in base) == old], "peak": rate}
        for old, rate in ((True, settings.rate), (False, settings.new_rate))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    batches = torch.from_numpy(rows).to(device)[torch.randperm(len(rows))].split(settings.rows)
    losses = []
    for count, batch in enumerate(batches, 1):
        progress = count / (len(batches) + 1)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        losses.append(_learn(network, labels, batch, settings))
        torch.nn.utils.clip_grad_norm_(network.trained.values(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        if len(losses) > len(batches) // 10:
            log.info("%3.0f%%  loss %.3f", 100 * progress, sum(losses) / len(losses))
            losses.clear()
    adapter.save(out, base, network.arrays())
    lines = ",\n".join(f"  {json.dumps(verb)}: {json.dumps(takes)}" for verb, takes in labels.takes.items())
    out.with_suffix(tagger.LABELS.suffix).write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def _learn(network: Network, labels: Tags, batch: Any, settings: Settings) -> Any:
    """Add one batch's gradients, and return its loss."""
    ids, hints, places, *answers = batch.unbind(-1)
    ids = ids.masked_fill((answers[3] > 0) & (torch.rand(ids.shape, device=ids.device) < settings.masked), MASK)

    def backward(shift: Any) -> Any:
        quick = ids.is_cuda or torch.ops.mkldnn._is_mkldnn_bf16_supported()
        with torch.autocast(ids.device.type, dtype=torch.bfloat16, enabled=quick):
            scores = network(ids, hints, places, shift, settings.dropout)
        loss = _loss(labels, scores.flatten(0, 1), *(answer.flatten() for answer in answers))
        loss.backward()
        return loss.detach()

    still = torch.zeros((*ids.shape, network.width), device=ids.device, requires_grad=True)
    loss = backward(still)
    if settings.push and still.grad is not None:
        backward(settings.push * functional.normalize(still.grad, dim=-1, eps=1e-20))
    return loss


def _loss(labels: Tags, scores: Any, verbs: Any, roles: Any, starts: Any, lengths: Any, flags: Any) -> Any:
    verb_scores, role_scores, flag_scores, start_scores = labels.split(scores)
    raised = (flags[:, None] >> torch.arange(len(labels.flags), device=flags.device)) & 1
    verb = functional.cross_entropy(verb_scores, verbs, reduction="none", label_smoothing=SMOOTHING)
    role = functional.cross_entropy(role_scores, roles, reduction="none")
    flag = functional.binary_cross_entropy_with_logits(flag_scores, raised.float(), reduction="none").sum(-1)
    start = functional.binary_cross_entropy_with_logits(start_scores, starts.float(), reduction="none")
    shares = (lengths > 0) * lengths.clamp(min=1) ** -0.6  # a short command must not be drowned by long ones
    return ((verb + flag + 2 * role + 3 * start) * shares).sum() / shares.sum()
