"""A look-up in a vault of 10,000 notes, as a whole process: `tests/sandbox python -m benchmarks.notes`."""

from benchmarks.timing import median_ms, table
from tests.support.world import World

NOTES = 10_000


def main():
    with World() as world:
        for number in range(NOTES):
            world.write(f"vault/area {number % 100}/Réunion {number}.md", f"---\ntags: [meeting]\n---\nword{number}x\n")
        world.env["TESS_VAULT"] = str(world.home / "vault")
        asked = {"name": "reunion 7777", "content": "word7777x"}
        times = [(by, median_ms(lambda words=words: world.tess("note", words), 7)) for by, words in asked.items()]
        table([f"{NOTES:,} notes, by", "ms"], times)


if __name__ == "__main__":
    main()
