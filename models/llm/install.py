"""Getting a chat model into ollama: pulled from its library, or imported from the hub."""

import json
import shlex
import shutil
from pathlib import Path

from ...base import settings
from ...base.errors import TessError
from .. import downloads
from ..downloads import Progress
from . import ollama

# Below this size, four-bit weights cost too much accuracy to be worth the memory.
FINE_WEIGHTS_BYTES = 1_500_000_000
_NEEDED = (".safetensors", ".json", ".model", ".jinja")


def _template(turn: str, reply: str, start: str = "") -> str:
    return start + "{{- range .Messages }}" + turn + "{{ end }}" + reply


# ollama takes Go templates and the hub holds Jinja ones, so a family is known by the token that ends its turns.
TEMPLATES = {
    "<|im_end|>": _template("<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n", "<|im_start|>assistant\n"),
    "<|eot_id|>": _template(
        "<|start_header_id|>{{ .Role }}<|end_header_id|>\n\n{{ .Content }}<|eot_id|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\n",
    ),
    "<end_of_turn>": _template(
        '<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user{{ end }}\n{{ .Content }}<end_of_turn>\n',
        "<start_of_turn>model\n",
    ),
    "<|end|>": _template("<|{{ .Role }}|>\n{{ .Content }}<|end|>\n", "<|assistant|>\n"),
}


def install(name: str, progress: Progress) -> None:
    """Make `name` a model that ollama has. `OWNER/MODEL` is looked for on the hub first."""
    if ollama.has(name):
        return
    files = _hub_files(name)
    if any(file.endswith(".safetensors") for file in files):
        _import(name, files, progress)
    else:
        _pull(name, progress)


def use(name: str) -> None:
    """Make a model the small tier, which also serves the tiers that have none."""
    settings.assign(ollama.models_file(), "small", shlex.quote(name))


def _hub_files(name: str) -> list[str]:
    if name.count("/") != 1 or ":" in name:
        return []
    try:
        return [file for file in downloads.files(name) if "/" not in file and file.endswith(_NEEDED)]
    except downloads.Missing:
        return []


def _pull(name: str, progress: Progress) -> None:
    with ollama.client() as client:
        for news in client.pull(name, stream=True):
            progress(f"{name}: {news.status}", news.completed or 0, news.total or 0)


def _import(name: str, files: list[str], progress: Progress) -> None:
    small = {file: downloads.fetch(name, file, progress) for file in files if not file.endswith(".safetensors")}
    stop = _end_of_turn(name, small)
    weights = {file: downloads.fetch(name, file, progress) for file in files if file.endswith(".safetensors")}
    size = sum(path.stat().st_size for path in weights.values())
    with ollama.client() as client:
        progress(f"{name}: copying to ollama", 0, 0)
        blobs = {file: client.create_blob(path) for file, path in (small | weights).items()}
        for news in client.create(
            name,
            files=blobs,
            quantize="q8_0" if size < FINE_WEIGHTS_BYTES else "q4_K_M",
            template=TEMPLATES[stop],
            parameters={"stop": [stop]},
            stream=True,
        ):
            progress(f"{name}: {news.status}", news.completed or 0, news.total or 0)
    shutil.rmtree(downloads.location(name))


def _end_of_turn(name: str, files: dict[str, Path]) -> str:
    jinja = ""
    if "chat_template.jinja" in files:
        jinja = files["chat_template.jinja"].read_text("utf-8")
    elif "tokenizer_config.json" in files:
        jinja = str(json.loads(files["tokenizer_config.json"].read_bytes()).get("chat_template", ""))
    for stop in TEMPLATES:
        if stop in jinja:
            return stop
    raise TessError(f"{name} has no chat template that tess knows; name an instruct model, or use ollama create")
