"""Speech in and out: Whisper, Parakeet, voice activity, the sound card and speech synthesis."""

RATE = 16_000
"""Samples a second. Every recording is brought to this rate, in one channel."""
FRAME = 512
"""The samples that the voice detector takes at a time."""
FRAME_SECONDS = FRAME / RATE
MAX_MINUTES = 10
"""The longest recording."""
