"""Collects what Whisper makes of tess's own phrasings, for the parser to train on.

    python -m benchmarks.voice_mishearings NOISE_FOLDER --piper FOLDER --batches 2

Each batch is 300 short sentences drawn from the phrase files with its number as the seed, spoken by six synthetic
voices, half of them over noise at 8 to 20 dB, and heard once as tess hears them. A batch takes about three minutes and
is kept beside the clips. Slips in the words that carry a command go to the phrase list misheard.whisper.txt.
"""

import json
import re
from collections import Counter, defaultdict
from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path
from random import Random

from benchmarks import voice_clips
from tess.intents import table
from tess.intents.language import phonetics
from tess.intents.parsers.tagger import tags
from tess.intents.parsers.tagger.training import grammar
from tess.intents.parsers.tagger.training.generator import Generator
from tess.models.speech import activity
from tess.models.speech.recognizer import Recognizer, Speech

BATCH = 300
MAX_WORDS = 8
MAX_RUN = 3
MIN_LIKENESS = 0.45
VOICES = ("en_US-john-medium", "en_US-ljspeech-medium", "slt", "rms", "awb", "kal16")
# A slip into or out of one of these changes what was meant, and the parser must not learn to overlook that.
DECISIVE = {*tags.trained().verbs, "no", "not", "don't", "never", "yes", "stop", "all", "everyone", "everything"}
OUT = grammar.PHRASES / "misheard/whisper.txt"


def sentences(seed):
    table.load("tess.shell.verbs")
    generator = Generator(seed)
    while True:
        sample = generator.sample(rough=False)
        if len(sample.text.split()) <= MAX_WORDS and any(map(tags.is_command, sample.verbs)):
            yield sample, generator.book.fleet


def listen(seed, options):
    """For each sentence: what was said, which of its words are not the command's own, and what was heard."""
    random, noises = Random(seed), voice_clips.noises(options.noise)
    drawn = [pair for pair, _ in zip(sentences(seed), range(BATCH), strict=False)]
    lines = [(random.choice(VOICES), sample.text) for sample, _ in drawn]
    files = voice_clips.speak(lines, options.clips, options.piper)
    detector = activity.Detector()
    with closing(Recognizer()) as recognizer:
        for at, ((sample, fleet), file) in enumerate(zip(drawn, files, strict=True)):
            samples = voice_clips.mix(file, random.choice(noises) if at % 2 else None, at, random.uniform(8, 20))
            heard = recognizer.listen(Speech(samples, detector.marks(samples), fleet.names, fleet.tasks))
            free = [word for word, role in zip(sample.words, sample.roles, strict=True) if role == tags.TEXT]
            yield sample.text, [*free, *fleet.names], "" if heard.faulty else heard.text


def slips(text, content, transcript):
    said, heard = (words(line) for line in (text, transcript))
    particular = set(words(" ".join(content)))
    for kind, start, end, first, last in SequenceMatcher(None, said, heard).get_opcodes():
        wanted, got = said[start:end], heard[first:last]
        if kind != "replace" or max(len(wanted), len(got)) > MAX_RUN or particular & {*wanted}:
            continue
        flipped = DECISIVE & ({*got} - {*wanted}) or {"no", "not", "don't", "never"} & {*wanted}
        if not flipped and phonetics.likeness("".join(got), "".join(wanted)) >= MIN_LIKENESS:
            yield " ".join(wanted), " ".join(got)


def words(text):
    return re.findall(r"[a-z0-9]+(?:'[a-z]+)?", text.lower())


def main():
    parser = voice_clips.arguments(__doc__)
    parser.add_argument("noise", type=Path, help="a folder of noise recordings")
    parser.add_argument("--batches", type=int, default=2)
    options = voice_clips.options(parser)
    found, everything = defaultdict(list), []
    for seed in range(1, options.batches + 1):
        kept = options.clips / f"mishearings-{seed}.json"
        if not kept.exists():
            kept.write_text(json.dumps(list(listen(seed, options))))
        everything += json.loads(kept.read_text())
    uses = Counter(word for text, *_ in everything for word in words(text))
    for said, heard in (slip for sentence in everything for slip in slips(*sentence)):
        if all(uses[word] > 1 for word in said.split()):  # the rest are parts of made-up names
            found[said].append(heard)
    rows = [f"{said}: {', '.join(sorted(heard))}\n" for said, heard in sorted(found.items())]
    OUT.write_text("# Written by benchmarks.voice_mishearings, from synthetic voices.\n" + "".join(rows))
    print(f"{sum(map(len, found.values()))} slips of {len(found)} phrases in {OUT}")


if __name__ == "__main__":
    main()
