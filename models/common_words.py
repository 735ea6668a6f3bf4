"""Which words of a text say what it is about."""

from ..base.words import split_runs

START = 5  # letters


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMMON = word_set("""
    a about after again all also am an and any are as at be because been before being both but by can could d did didn
    do does doesn doing don each for from get gets getting go going got had has have having he her here him his how i
    if in into is isn it its just let lets like ll m me more most much my need needs no not now of off ok okay on once
    one only onto or other our out over own please re s same she should so some something still stuff such t than
    thanks that the their them then there these they thing things this those through to too under until up us ve very
    want wanted was wasn we were what when where whether which while who why will with won would yeah yes you your
""")


def starts(text: str) -> set[str]:
    """How its telling words begin, which most forms of a word share."""
    return {word[:START] for word in telling(text)}


def telling(text: str) -> list[str]:
    """The words that are not common, each once."""
    return [word for word in dict.fromkeys(split_runs(text)) if word not in COMMON]
