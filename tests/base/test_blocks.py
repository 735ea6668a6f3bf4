import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base import blocks
from tess.base.errors import TessError


@given(st.lists(st.sampled_from([b"a", b"\n", b"\r\n", b"\xef\xbb\xbf", b"\xe9", b"# "]), max_size=8))
def test_a_block_comes_and_goes_and_the_rest_stays(world, pieces):
    file = world.write("notes.md", before := b"".join([*pieces, b"end\n"]))
    assert blocks.put(file, "x", "one") and blocks.put(file, "x", "two\nlines")
    assert not blocks.put(file, "x", "two\nlines")
    assert blocks.read(file, "x") == "two\nlines"
    assert blocks.remove(file, "x") and not blocks.remove(file, "x")
    assert file.read_bytes() == before


def test_half_a_block_is_left_alone(world):
    file = world.write("tmux.conf", "# begin x\nmine\n")
    with pytest.raises(TessError, match="by hand"):
        blocks.put(file, "x", "ours", blocks.HASH)
    assert file.read_text() == "# begin x\nmine\n"
