import shutil

import numpy as np
import pytest

from tess.base.errors import TessError
from tess.models import downloads
from tess.models.embedding import adapter, encoder


def hub():
    return downloads.require(encoder.REPO, encoder.FILES[0])


def test_the_merged_graph_differs_from_the_hubs_by_the_adapter(tmp_path):
    adapter.merge(hub(), encoder.ADAPTER, tmp_path / "merged.onnx")
    before, after, stored = (
        adapter.Graph(hub()).weights(),
        adapter.Graph(tmp_path / "merged.onnx").weights(),
        np.load(encoder.ADAPTER),
    )
    name = "encoder.layer.3.intermediate.dense"
    meant = stored[name + adapter.UP].astype(np.float32) @ stored[name + adapter.DOWN].astype(np.float32)
    assert np.corrcoef((after[f"{name}.weight"] - before[f"{name}.weight"]).ravel(), meant.ravel())[0, 1] > 0.8


def test_a_damaged_merge_is_named_and_setup_makes_it_again(tmp_path, monkeypatch):
    shutil.copytree(downloads.location(encoder.REPO), tmp_path / downloads.location(encoder.REPO).name)
    monkeypatch.setenv("TESS_MODEL_DIR", str(tmp_path))
    (older := downloads.location(encoder.REPO, "tuned-00000000.onnx")).touch()
    downloads.location(encoder.REPO, encoder.merged_name()).write_text("half a file")
    encoder.tuned.cache_clear()
    with pytest.raises(TessError, match="is damaged; run tess setup"):
        encoder.tuned()
    encoder.prepare()
    assert encoder.knows("hello")
    assert not older.exists()
