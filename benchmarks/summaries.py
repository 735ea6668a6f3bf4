"""Twenty summaries from each method beside their sessions, to be read.

    tests/sandbox python -m benchmarks.summaries HISTORY_FOLDER [MODEL] [FIRST]

The folder holds a corpus and its make_home.py. The sessions are every twentieth by id. MODEL is one that the tests'
ollama store has. A summary shown as (dropped) was not supported by its session, so users would see the plain one.
"""

import os
import sys
import time
from pathlib import Path

from tess.base.text import shorten
from tess.models.llm import ollama, summarizer
from tess.sessions.history import index
from tess.sessions.history.index import ingest, summaries
from tess.sessions.history.readers import READERS
from tests.support.ollama_server import MODEL, serving
from tests.support.world import World


def main(folder, model=MODEL, first=0):
    with World() as world:
        world.run(sys.executable, Path(folder).resolve() / "make_home.py", world.home / "corpus")
        for agent in (".claude", ".codex"):
            (world.home / "corpus" / agent).rename(world.home / agent)
        with serving(world, model):
            os.environ.update(world.env)
            ingest.catch_up(READERS)
            for document in sorted(index.documents(READERS), key=lambda each: each.key)[::20][int(first) : 20]:
                prompts, ending = summaries.digest(document.id)
                began = time.monotonic()
                try:
                    draft = summarizer.draft(prompts, ending)
                except ollama.Failed as failure:
                    draft = "", str(failure)
                written = summarizer.checked(*draft, prompts, ending) or f"(dropped) {draft}"
                print(f"asked  {shorten(' | '.join(prompts), 230)}\nended  {shorten(ending, 160)}")
                print(f"plain  {document.summary}\nmodel  {written}  [{time.monotonic() - began:.0f} s]\n")
                sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
