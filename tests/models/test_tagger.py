import subprocess
import sys

import numpy as np

from tess.models import downloads
from tess.models.tagger import adapter, tagger


def run(code):
    """In a new process, since a loaded model stays loaded."""
    return subprocess.run(
        [sys.executable, "-c", f"from tess.models.tagger import tagger; {code}"], capture_output=True, text=True
    )


def test_the_graph_is_made_on_first_use_and_a_damaged_one_names_setup(world, monkeypatch):
    fetched = downloads.location(tagger.REPO)
    monkeypatch.setenv("TESS_MODEL_DIR", str(world.home / "models"))
    use = "print(tagger.scores(['hello', 'kubectl'], [0, 0]).shape[0])"
    assert not tagger.ready()
    assert "run tess setup" in run(use).stderr

    folder = downloads.location(tagger.REPO)
    folder.mkdir(parents=True)
    (folder / tagger.VOCABULARY).symlink_to(fetched / tagger.VOCABULARY)
    (folder / tagger.CHECKPOINT).write_text("other weights")
    assert "was trained on; run tess setup" in run(use).stderr

    (folder / tagger.CHECKPOINT).unlink()
    (folder / tagger.CHECKPOINT).symlink_to(fetched / tagger.CHECKPOINT)
    (folder / "tagger-outdated.onnx").touch()
    assert run(use).stdout == "2\n"

    [graph] = folder.glob("*.onnx")
    graph.write_bytes(b"junk")
    assert "is damaged; run tess setup" in run(use).stderr
    assert run("tagger.prepare()").returncode == 0
    assert graph.stat().st_size > 1e6


def test_an_adapter_keeps_most_of_the_change(tmp_path):
    random = np.random.default_rng(0)
    base = {"encoder.dense": random.normal(size=(64, 64)).astype(np.float32)}
    change = random.normal(scale=0.01, size=(64, 64)).astype(np.float32)
    adapter.save(tmp_path / "a.npz", base, {"encoder.dense": base["encoder.dense"] + change, "head": np.ones(3)})
    merged = adapter.apply(tmp_path / "a.npz", base)
    assert np.corrcoef((merged["encoder.dense"] - base["encoder.dense"]).ravel(), change.ravel())[0, 1] > 0.95
    assert merged["head"].tolist() == [1, 1, 1]


def test_further_training_survives_being_saved_though_it_moves_each_weight_little(tmp_path):
    random, file, name = np.random.default_rng(1), tmp_path / "a.npz", "encoder.dense"
    base = {name: np.zeros((256, 256), np.float32)}
    adapter.save(file, base, {name: random.normal(size=(256, 256))})
    before, learnt = adapter.apply(file, base)[name], random.normal(scale=0.05, size=(256, 256))
    adapter.save(file, base, {name: before + learnt})
    assert 0.9 < ((adapter.apply(file, base)[name] - before) * learnt).sum() / (learnt**2).sum() < 1.1
