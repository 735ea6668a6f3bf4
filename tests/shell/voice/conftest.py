from tests.support.microphone import microphone  # noqa: F401
