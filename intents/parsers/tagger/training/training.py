"""The training loop."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional

from .....models.tagger.adapter import Arrays
from ..tags import Tags
from .batches import Source
from .difficulty import Difficulty
from .network import ADDED, Network

RATE, NEW_RATE = 2e-4, 2e-3  # for the encoder, and for the weights that it does not have
WARM_UP = 0.05
ROUND = {"cpu": 8000, "cuda": 60_000}  # sentences, after which the hard rows are known anew
ROWS = {"cpu": 12, "cuda": 160}  # in a batch
MASKED = 0.025
MASK = 103
SMOOTHING = 0.02
RAISED = 1.5  # the added weight of a flag that is said, since few are

log = logging.getLogger(__name__)


def train(start: Arrays, had: Sequence[str], labels: Tags, source: Source, sentences: int, seed: int) -> Arrays:
    """The tuned weights. `start` and `had` are as `Network` takes them."""
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network, difficulty = Network(start, had, labels.outputs, device), Difficulty()
    optimizer = optimizer_of(network)
    sizes = [min(ROUND[device], sentences - at) for at in range(0, sentences, ROUND[device])]
    done = 0
    for size, made in zip(sizes, source.rounds(sizes, difficulty), strict=True):
        rows = torch.from_numpy(made).to(device)[torch.randperm(len(made))]
        batches, faults = rows.split(ROWS[device]), []
        for count, batch in enumerate(batches, 1):
            progress = (done + size * count / (len(batches) + 1)) / sentences
            pace = min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            faults.append(learn(network, optimizer, labels, batch, pace))
        keys, losses = rows[..., -1].flatten().cpu().numpy(), torch.cat(faults).cpu().numpy()
        difficulty.note(keys[keys > 0], losses[keys > 0])
        done += size
        log.info("%3.0f%%  loss %.3f", 100 * done / sentences, losses[keys > 0].mean())
    return network.arrays()


def optimizer_of(network: Network) -> Any:
    groups = [
        {"params": [w for name, w in network.trained.items() if name.startswith(ADDED) == added], "peak": rate}
        for added, rate in ((False, RATE), (True, NEW_RATE))
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)


def learn(network: Network, optimizer: Any, labels: Tags, batch: Any, pace: float) -> Any:
    """Take one step, at this share of the peak rate, and return each token's loss."""
    ids, hints, places, *answers, _ = batch.unbind(-1)
    ids = ids.masked_fill((answers[3] > 0) & (torch.rand(ids.shape, device=ids.device) < MASKED), MASK)
    quick = ids.is_cuda or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    with torch.autocast(ids.device.type, dtype=torch.bfloat16, enabled=quick):
        scores = network(ids, hints, places)
    loss, faults = _loss(labels, scores.flatten(0, 1), *(answer.flatten() for answer in answers))
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.trained.values(), 1.0, foreach=True)
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * pace
    optimizer.step()
    optimizer.zero_grad()
    return faults


def _loss(labels: Tags, scores: Any, verbs: Any, roles: Any, starts: Any, lengths: Any, flags: Any) -> Any:
    """The batch's loss, and each token's without the part that smoothing adds."""
    verb_scores, role_scores, flag_scores, start_scores = labels.split(scores)
    raised = (flags[:, None] >> torch.arange(len(labels.flags), device=flags.device)) & 1
    verb = functional.cross_entropy(verb_scores, verbs, reduction="none", label_smoothing=SMOOTHING)
    role = functional.cross_entropy(role_scores, roles, reduction="none")
    flag = functional.binary_cross_entropy_with_logits(flag_scores, raised.float(), reduction="none")
    flag = (flag * (1 + RAISED * raised)).sum(-1)
    start = functional.binary_cross_entropy_with_logits(start_scores, starts.float(), reduction="none")
    shares = (lengths > 0) * lengths.clamp(min=1) ** -0.6  # a short command must not be drowned by long ones
    rest = flag + 2 * role + 3 * start
    faults = functional.cross_entropy(verb_scores, verbs, reduction="none") + rest
    return ((verb + rest) * shares).sum() / shares.sum(), faults.detach()
