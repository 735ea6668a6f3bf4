"""Words with a fixed meaning, from `phrases/vocabulary.ini`."""

from collections.abc import Mapping
from configparser import ConfigParser
from functools import cache
from pathlib import Path


@cache
def _file() -> ConfigParser:
    file = ConfigParser()
    file.read_string((Path(__file__).parent / "phrases/vocabulary.ini").read_text(encoding="utf-8"))
    return file


@cache
def meanings(section: str) -> Mapping[str, str]:
    """What each word or phrase of a section stands for."""
    return {phrase.strip(): meaning for meaning, phrases in _file()[section].items() for phrase in phrases.split(",")}


@cache
def phrases(section: str, meaning: str) -> frozenset[str]:
    return frozenset(" ".join(phrase.split()) for phrase in _file()[section][meaning].split(","))


def has(section: str) -> bool:
    return _file().has_section(section)
