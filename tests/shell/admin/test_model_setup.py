from tests.support.ollama_server import MODEL, ollama  # noqa: F401


def test_setup_checks_the_models_without_a_network_and_makes_tess_use_an_llm(world, ollama):  # noqa: F811
    models = world.write(".config/tess/models", "# mine\nsmall=old\nbig=large:70b\n")
    ready = world.json("setup", "--yes", "--llm", MODEL)
    assert ready == dict.fromkeys(("understanding", "search", "speech", MODEL), "ready")
    assert models.read_text() == f"# mine\nsmall={MODEL}\nbig=large:70b\n"


def test_an_llm_that_cannot_be_had_fails_alone_and_is_not_used(world):
    done = world.tess("setup", "--no-voice", "--llm", "some:1b", code=1)
    assert "✓ understanding" in done.stdout
    assert "✗ some:1b: ollama does not answer" in done.stdout
    assert not (world.home / ".config/tess/models").exists()


def test_before_setup_a_sentence_names_it(world):
    done = world.tess("ask", "who is blocked?", env={"TESS_MODEL_DIR": str(world.home / "none")}, code=1)
    assert done.stderr.endswith("run tess setup\n")
