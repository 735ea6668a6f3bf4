"""The decoder's process for Parakeet: takes the encoder's file, then answers requests on standard input."""

import sys
from pathlib import Path

import numpy as np

from ..decoder import Decoding, Request, serve, threads
from .encoder import Encoder, final_steps
from .search import Network, Search


class Parakeet:
    def __init__(self, model: Path) -> None:
        self._encoder, self._network = Encoder(model, threads()), Network(model.parent)
        self._search = Search(self._network, "")

    def decode(self, request: Request) -> Decoding:
        samples = np.frombuffer(request.samples, np.float32)
        reused = self._encoder.reusable(samples) if request.resumes else 0
        steps = self._encoder.encode(samples, reused)
        if reused < self._search.step or request.prompt != self._search.favoured:
            self._search = Search(self._network, request.prompt)
        self._search.advance(steps, final_steps(samples))
        return self._search.result(steps)._replace(resumed=reused > 0)


if __name__ == "__main__":
    serve(Parakeet(Path(sys.argv[1])).decode)
