"""Keeps what the recognisers made of a sound, so that a change to the parser can be scored without decoding again.

    python -m benchmarks.voice_decodings FOLDER TESS_ARGUMENTS...

runs tess with that memory. A decoding is found by its model, sound and prompt; empty the folder after a change to a
recogniser's own code.
"""

import hashlib
import pickle
import sys
from pathlib import Path

from tess.models.speech.decoder import Decoder


def keep_in(folder):
    decode = Decoder.decode
    folder.mkdir(parents=True, exist_ok=True)

    def kept(decoder, request):
        key = hashlib.sha256(request.samples + repr((decoder.model.parts[-2:], request[1:])).encode()).hexdigest()
        if not (file := folder / key[:32]).exists():
            file.write_bytes(pickle.dumps(decode(decoder, request)))
        return pickle.loads(file.read_bytes())

    Decoder.decode = kept


if __name__ == "__main__":
    from tess.shell import cli

    keep_in(Path(sys.argv.pop(1)))
    sys.exit(cli.main())
