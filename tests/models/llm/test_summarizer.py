import numpy as np

from tess.models.embedding import encoder, reranker
from tess.models.llm import summarizer
from tests.support.history import past

SESSION = "User: uploads over 2 GB time out\nLast reply: The proxy now streams the upload."


def test_the_plain_summary_skips_greetings_markup_and_routine_words():
    prompts = ["hi", "Implement the following plan:\n\n# Plan: Stream `large` uploads through the proxy\n\n## Context"]
    ending = "Done. All tests pass. Here's a summary:\n\n- **src/net/proxy/stream.go** no longer buffers bodies."
    assert (
        summarizer.plain("", prompts, ending)
        == "Stream large uploads through the proxy → stream.go no longer buffers bodies"
    )
    assert summarizer.plain("My title", prompts, "") == "My title"
    assert summarizer.plain("", ["\x1b[31mred\x07 alert"], "") == "red alert"


def test_a_summary_must_be_supported_by_its_session():
    assert summarizer.supported("Fix upload timing out over 2 GB", SESSION + " timing")
    assert summarizer.supported("proxy streaming uploads", SESSION)
    assert not summarizer.supported("Migrate the billing database", SESSION)
    assert not summarizer.supported("proxy streams uploads over 5 GB", SESSION)
    assert not summarizer.supported("", SESSION)


def test_the_encoder_and_the_reranker_prefer_what_means_the_same():
    asked, near, far = "repair signing in", "fix the login", "bake a cake"
    vectors = encoder.encode([asked, near, far, "\udcff" + "x " * 9999])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert abs(vectors[3] @ vectors[3] - 1) < 1e-4
    passages = list(map(reranker.read, (far, "", near, "and so on")))
    sketches, wholes = list(map(reranker.sketch, passages)), np.array([each.vector for each in passages])
    assert reranker.scores(reranker.read(asked), lambda word: 1, sketches, wholes).argmax() == 2
    assert reranker.scores(reranker.read(""), lambda word: 1, sketches, wholes).tolist() == [0] * 4


def test_a_damaged_encoder_is_named_with_its_remedy(world):
    past(world, "rotate the signing keys")
    for file in encoder.FILES:
        world.write(f"models/{encoder.REPO.replace('/', '--')}/{file}", "half a download")
    failed = world.tess("resume", "keys", env={"TESS_MODEL_DIR": str(world.home / "models")}, code=1)
    assert "is damaged; run tess setup" in failed.stderr
