"""How well tess hears people.

    tests/sandbox python -m benchmarks.voice_human accents SPEECHOCEAN762 [--count N] [--seed N]
    tests/sandbox python -m benchmarks.voice_human replies AN4

accents: word error on a seeded sample of the train split of github.com/jimbozhang/speechocean762, which is English read
by native speakers of Mandarin, half of them children. It is given for the words that tess would act on, and for the
first recogniser's own. Four sessions are live, so the recognisers expect their words.
replies: every one-word recording of github.com/cmusphinx/an4, said hands-free after tess has asked for an approval.
"""

from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

from rapidfuzz.distance import Levenshtein

from benchmarks import voice_clips
from benchmarks.voice_wake import FLEET, preview
from tess.base.words import split_runs
from tess.intents.dialogue.dialogue import Dialogue
from tess.intents.language.numbers import with_digits
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Outcome
from tess.models.speech import activity, audio
from tess.models.speech.recognizer import Recognizer
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.shell.voice.input.transcribe import Transcriber, speech_among
from tests.support.room import Room, silence

ASKING = Row("sso-okta", "codex", State.BLOCKED, "wants to run make", dialog="make", dialog_kind="approval")


def words(text):
    """Without case or punctuation, and with each digit as a word."""
    said = with_digits(split_runs(text.replace("'", "")))
    return [part for word in said for part in (word if word.isdigit() else [word])]


def accents(options):
    texts, files = (
        dict(line.split(None, 1) for line in (options.folder / "train" / name).read_text().splitlines())
        for name in ("text", "wav.scp")
    )
    sample = {options.folder / files[key]: texts[key] for key in Random(options.seed).sample([*texts], options.count)}
    said = [words(text) for text in sample.values()]

    def report(label, heard):
        errors = sum(Levenshtein.distance(truth, words(text)) for truth, text in zip(said, heard, strict=True))
        print(f"{label}: {errors / sum(map(len, said)):.1%} of {sum(map(len, said))} words wrong", flush=True)

    with closing(Transcriber()) as transcriber:
        report("tess", [transcriber.recording(file, FLEET, preview).text for file in sample])
    with closing(Recognizer()) as recognizer:
        speeches = [speech_among(FLEET, sound, activity.Detector().marks(sound)) for sound in map(audio.read, sample)]
        report("first listening", [recognizer.listen(speech).text for speech in speeches])


def one_word_recordings(folder):
    for split in ("train", "test"):
        texts, files = ((folder / f"etc/an4_{split}.{kind}").read_text() for kind in ("transcription", "fileids"))
        for line, file in zip(texts.splitlines(), files.split(), strict=True):
            if len(said := [word for word in line.split() if word.isalpha()]) == 1:
                yield said[0].lower(), folder / f"wav/{file}.wav"


def replies(options):
    fleet, dialogue = [ASKING if row.name == ASKING.name else row for row in FLEET], Dialogue()

    def plan(text, doubtful=False):
        return dialogue.preview(text, Context(lambda: fleet, spoken=True, doubtful=doubtful))

    def outcome(word, file):
        dialogue.told(ASKING, shown=True, asked=True)
        heard = room.play(audio.read(file), silence(2))
        plans = [plan(phrase.text, phrase.doubtful) for phrase in heard]
        done = " ".join(step.verb for each in plans if each.outcome is Outcome.RUN for step in each.steps)
        if done != {"yes": "approve", "no": "deny"}.get(word, ""):
            print(f"  {file.stem}, {word}:", *(phrase[:2] for phrase in heard), done, flush=True)
        return done or "nothing"

    recordings = list(one_word_recordings(options.folder))
    with closing(Room(preview=plan, rows=lambda: fleet, expecting=lambda began: True)) as room:
        for word in dict.fromkeys(["no", "yes", *sorted(said for said, _ in recordings)]):
            print(f"{word}: {dict(Counter(outcome(*each) for each in recordings if each[0] == word))}", flush=True)


def main():
    parser = voice_clips.arguments(__doc__)
    parser.add_argument("part", choices=("accents", "replies"))
    parser.add_argument("folder", type=Path, help="a checkout of the recordings")
    parser.add_argument("--count", type=int, default=80)
    parser.add_argument("--seed", type=int, default=0)
    options = voice_clips.options(parser)
    (accents if options.part == "accents" else replies)(options)


if __name__ == "__main__":
    main()
