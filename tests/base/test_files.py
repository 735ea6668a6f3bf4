import os

from tess.base import files


def test_a_rewritten_file_keeps_its_permissions_under_any_umask(tmp_path):
    (file := tmp_path / "shared.md").touch()
    file.chmod(0o664)
    before = os.umask(0o077)
    try:
        files.write_text(file, "new")
    finally:
        os.umask(before)
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o664)
