"""The exact models that tess is built and measured with. tagger.npz, for one, is a difference from these weights.

To move a pin, take the commit from the model's page on the hub, and run `sha256sum` on each file of that commit.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Pin(NamedTuple):
    revision: str | None
    sha256: Mapping[str, str]  # of each file


UNPINNED = Pin(None, {})  # a model that the user names
_WHISPER_WORDS = "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9"
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PINS = {
    "sentence-transformers/all-MiniLM-L12-v2": Pin(
        "a50ef00143b4d5391434df20ae11632588ac25be",
        {
            "model.safetensors": "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542",
            "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        },
    ),
    "Xenova/all-MiniLM-L6-v2": Pin(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        },
    ),
    "openai/whisper-tiny": Pin(
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        {
            "model.safetensors": "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
            "config.json": "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
            "vocab.json": _WHISPER_WORDS,
        },
    ),
    "openai/whisper-base": Pin(
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        {
            "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            "config.json": "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
            "vocab.json": _WHISPER_WORDS,
        },
    ),
    "openai/whisper-base.en": Pin(
        "911407f4214e0e1d82085af863093ec0b66f9cd6",
        {
            "model.safetensors": "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5",
            "config.json": "160c1df40a60d4ef5a6014d536fd845c33aabfd1f318458ac7f87cfe91ebbe76",
            "vocab.json": "3ba3c3109ff33976c4bd966589c11ee14fcaa1f4c9e5e154c2ed7f99d80709e7",
        },
    ),
    "openai/whisper-small": Pin(
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        {
            "model.safetensors": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
            "config.json": "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
            "vocab.json": _WHISPER_WORDS,
        },
    ),
    "nvidia/parakeet-tdt-0.6b-v3": Pin(
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
        {
            "model.safetensors": "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
            "tokenizer.json": "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
        },
    ),
    "rhasspy/piper-voices": Pin(
        "787e2bde51f316fdd6727dbe37b765f37c766413",
        {
            _VOICE: "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
            f"{_VOICE}.json": "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
        },
    ),
}
