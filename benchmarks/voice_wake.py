"""How often the wake word is caught, and how often other sound is taken for it.

    tests/sandbox python -m benchmarks.voice_wake called HUMAN_FOLDER [--piper FOLDER]
    tests/sandbox python -m benchmarks.voice_wake others HUMAN_FOLDER
    tests/sandbox python -m benchmarks.voice_wake talk HUMAN_FOLDER --sentences FILE.jsonl [--piper FOLDER]

Sound goes through the voice detector and the phrase cutting of `tess listen --wake`, without a sound card.
called: `--calls` of tess's own phrasings after "Tess,", in five synthetic voices, half over noise at 15 dB.
others: the folder's human recordings and noises, and sentences that start with a word like "tess" in five voices,
also with a whole order after "Jess" or "test".
talk: the sentences of a file, which were written for other systems, spoken in the same way as the commands.
"""

import json
from contextlib import closing
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks import voice_clips
from benchmarks.voice_mishearings import sentences
from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.plan.context import Context
from tess.models.speech import RATE, audio
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.shell.voice.input.reading import Reading
from tests.support.room import Room, silence

MOST_CALLS = 200
SEED = 1000  # not one that the mishearings use
FLEET = [
    Row("kafka-lag", "claude", State.WORKING, task="find why the consumer lags behind on rebalance"),
    Row("sso-okta", "codex", State.BLOCKED, task="add SAML sign-in through Okta"),
    Row("thumbnails", "claude", State.IDLE, task="resize uploaded images with libvips"),
    Row("pdf-export", "kimi", State.IDLE, task="export invoices as PDF"),
]
NEAR_MISSES = (
    "Test the login page before lunch.",
    "Tests are blocked on the runner again.",
    "Jess, can you ship that today?",
    "Yes, approve it when you get a minute.",
    "Text me the status later.",
    "Let's kill that feature.",
    "Chess is on at seven.",
    "Ted, tell them to stop.",
    "Guess who's blocked.",
    "Just show me the diff.",
    "Tesla shares are down.",
    "I told Tess to ship it.",
)
ORDERS = ("tell thumbnails to keep the originals", "add a todo to buy milk", "start an agent to fix the build")


def preview(text):
    return Dialogue().preview(text, Context(lambda: FLEET, spoken=True))


def synthetic(texts, options):
    lines = [(voice_clips.FIVE_VOICES[at % 5], text) for at, text in enumerate(texts)]
    noises = voice_clips.noises(options.human / "noise")
    for at, file in enumerate(voice_clips.speak(lines, options.clips, options.piper)):
        yield voice_clips.mix(file, noises[at // 2 % len(noises)] if at % 2 else None, at)


def calls(options):
    kept = options.clips / "calls.json"  # the phrase files change, and the clips should not have to
    if not kept.exists():
        texts = (sample.text for sample, _ in sentences(SEED) if "tess" not in sample.text.lower())
        kept.write_text(json.dumps([f"Tess, {text}" for text in islice(texts, MOST_CALLS)]))
    return synthetic(json.loads(kept.read_text())[: options.calls], options)


def talk(options):
    texts = [json.loads(line)["text"] for line in options.sentences.read_text().splitlines()]
    Random(SEED).shuffle(texts)
    seconds = 0
    for start in range(0, len(texts), 50):
        for sound in synthetic(texts[start : start + 50], options):
            seconds += len(sound) / RATE
            if seconds > options.minutes * 60:
                return
            if seconds > options.skip * 60:
                yield sound


def report(label, sounds, *, shown=False, expected=False):
    """`expected`: no wake word is needed, as just after news."""
    clips = woken = sure = commands = acted = seconds = 0
    with closing(Room(preview=preview, rows=lambda: FLEET, expecting=lambda began: expected)) as room:
        for sound in sounds:
            heard = room.play(sound, silence(2))
            clips, woken, seconds = clips + 1, woken + bool(heard), seconds + len(sound) / RATE
            readings = [(Reading(phrase.text, preview), phrase.doubtful) for phrase in heard]
            sure += any(not phrase.doubtful for phrase in heard)
            commands += any(reading.steps for reading, _ in readings)
            acted += any(reading.acts and not doubtful for reading, doubtful in readings)
            if shown and heard:
                print("  woke on:", *(phrase[:2] for phrase in heard))
    counts = f"woke on {woken}, sure of {sure}, a command in {commands}, a change unasked in {acted}"
    print(f"{label}: {clips} clips, {seconds / 60:.1f} min; {counts}", flush=True)


def main():
    parser = voice_clips.arguments(__doc__)
    parser.add_argument("part", choices=("called", "others", "talk"))
    parser.add_argument("human", type=Path, help="a folder with commands/*.flac and noise/*.flac")
    parser.add_argument("--sentences", type=Path, help='JSON lines with a "text"')
    parser.add_argument("--calls", type=int, default=MOST_CALLS)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--skip", type=float, default=0, help="minutes of talk to pass over, to run it in parts")
    options = voice_clips.options(parser)
    if options.part == "called":
        report("called by name", calls(options))
    elif options.part == "talk":
        report("other talk", talk(options))
    else:
        report("human recordings", map(audio.read, sorted(options.human.glob("commands/*.flac"))))
        report("noises", voice_clips.noises(options.human / "noise"))
        report("near misses", synthetic([text for text in NEAR_MISSES for _ in range(5)], options), shown=True)
        orders = [f"{name}, {order}." for name in ("Jess", "Test") for order in ORDERS for _ in range(5)]
        report("orders to Jess or test, after news", synthetic(orders, options), shown=True, expected=True)


if __name__ == "__main__":
    main()
