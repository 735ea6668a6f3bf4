"""The decoder's process for Whisper: takes a model and `gpu` or `cpu`, then answers requests on standard input."""

import codecs
import re
import sys
from functools import lru_cache
from itertools import pairwise

import _pywhispercpp as native  # pywhispercpp's own wrapper imports an HTTP client, and hides failures
import numpy as np

from . import RATE
from .decoder import Decoding, Request, by_word, serve, threads

MAX_PROMPT_TOKENS = 220  # Whisper takes 224, and would drop the first ones
TOKENS_PER_SECOND = 7
SPARE_TOKENS = 12


class Whisper:
    def __init__(self, model: str, gpu: bool) -> None:
        loading = native.whisper_context_default_params()
        loading.use_gpu = gpu
        self._context = native.whisper_init_from_file_with_params(model, loading)
        self._first_special = native.whisper_token_eot(self._context)
        self._pieces = [native.whisper_token_to_bytes(self._context, token) for token in range(self._first_special)]
        self._ranks = {piece: token for token, piece in enumerate(self._pieces)}
        self._word_tokens = lru_cache(maxsize=4096)(self._merge)
        self._threads = threads()

    def decode(self, request: Request) -> Decoding:
        samples = np.frombuffer(request.samples, np.float32)
        strategy = native.WHISPER_SAMPLING_BEAM_SEARCH if request.beams > 1 else native.WHISPER_SAMPLING_GREEDY
        options = native.whisper_full_default_params(strategy)
        options.language, options.n_threads, options.audio_ctx = "en", self._threads, request.window
        options.single_segment, options.print_progress, options.temperature_inc = True, False, 0.0
        options.greedy, options.beam_search = {"best_of": 1}, {"beam_size": request.beams, "patience": -1.0}
        options.max_tokens = limit = SPARE_TOKENS + TOKENS_PER_SECOND * len(samples) // RATE
        if request.prompt:
            options.set_prompt_tokens(self.encode(request.prompt)[:MAX_PROMPT_TOKENS])
        if native.whisper_full(self._context, options, samples, len(samples)):
            raise RuntimeError("whisper_full failed")
        written = [
            native.whisper_full_get_token_data(self._context, segment, at)
            for segment in range(native.whisper_full_n_segments(self._context))
            for at in range(native.whisper_full_n_tokens(self._context, segment))
        ]
        ordinary = [token for token in written if token.id < self._first_special]
        text = codecs.getincrementaldecoder("utf-8")("ignore")  # a character may span two tokens
        pieces = [text.decode(self._pieces[token.id]) for token in ordinary]
        return by_word(pieces, [token.p for token in ordinary])._replace(cut_off=len(written) > limit)

    def encode(self, text: str) -> list[int]:
        """The tokens that the model itself would write. whisper.cpp's own splitting makes it misspell the prompt."""
        return [token for word in re.findall(r" ?\w+| ?[^\w\s]+", f" {text}") for token in self._word_tokens(word)]

    def _merge(self, word: str) -> list[int]:
        """Byte-pair encoding. A token's number is also the rank of the merge that makes it."""
        parts = [bytes([byte]) for byte in word.encode(errors="ignore")]
        while pairs := [(self._ranks[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in self._ranks]:
            at = min(pairs)[1]
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [self._ranks[part] for part in parts]


if __name__ == "__main__":
    serve(Whisper(sys.argv[1], sys.argv[2] == "gpu").decode)
