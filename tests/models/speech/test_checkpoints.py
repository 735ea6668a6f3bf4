import json

import pytest
from safetensors.numpy import load_file, save_file

from tess.base import settings
from tess.base.errors import TessError
from tess.models import downloads
from tess.models.speech import audio, checkpoints
from tess.models.speech.decoder import Decoder, Request
from tests.support.microphone import synthesize


@pytest.fixture
def no_models(world, monkeypatch):
    monkeypatch.setenv("TESS_MODEL_DIR", str(world.home / "models"))


def hears(world, model):
    samples = audio.read(synthesize(world, "what is on the list for today"))
    with Decoder(model) as decoder:
        return "the list for today" in decoder.decode(Request(samples.tobytes(), window=768)).text


def test_a_missing_model_names_the_remedy(no_models, monkeypatch):
    with pytest.raises(TessError, match="run tess setup"):
        checkpoints.usual()
    monkeypatch.setenv("TESS_WHISPER_MODEL", "~/gone.bin")
    with pytest.raises(TessError, match=r"TESS_WHISPER_MODEL names .*gone\.bin"):
        checkpoints.usual()


def test_a_folder_that_holds_another_model_or_a_broken_one_is_refused(world, no_models):
    folder = world.write("checkpoint/config.json", '{"model_type": "bert"}').parent
    with pytest.raises(TessError, match="not a Whisper checkpoint"):
        checkpoints.prepare(name=str(folder))
    world.write("checkpoint/config.json", '{"model_type": "whisper"}')
    with pytest.raises(TessError, match=r"has no model\.safetensors"):
        checkpoints.prepare(name=str(folder))
    world.write("checkpoint/vocab.json", "{}")
    world.write("checkpoint/model.safetensors", "cut")
    with pytest.raises(TessError, match="cannot convert"):
        checkpoints.prepare(name=str(folder))
    assert not settings.get("WHISPER")
    assert not list((world.home / "models").rglob("*.bin"))


@pytest.mark.online
def test_a_checkpoint_is_converted_from_the_hub_or_from_half_precision_shards(world, no_models):
    repo, folder = "openai/whisper-tiny", world.home / "my model"
    for name in ("config.json", "tokenizer.json"):
        world.write(folder / name, downloads.fetch(repo, name).read_bytes())
    tensors = load_file(downloads.fetch(repo, "model.safetensors"))
    shards = {name: f"{at % 2}.safetensors" for at, name in enumerate(tensors)}
    for shard in set(shards.values()):
        save_file({name: tensors[name].astype("f2") for name in tensors if shards[name] == shard}, folder / shard)
    world.write(folder / "model.safetensors.index.json", json.dumps({"weight_map": shards}))
    world.write(downloads.location(repo, checkpoints.CONVERTED), "left by a full disk")

    checkpoints.prepare(name="tiny")
    assert checkpoints.usual() == downloads.location(repo, checkpoints.CONVERTED)
    assert not downloads.location(repo, "model.safetensors").exists()
    assert hears(world, checkpoints.usual())

    checkpoints.prepare(name=str(folder))
    assert "my model" in str(checkpoints.usual())
    assert hears(world, checkpoints.usual())
