"""`python -I -m tess.shell`, which is how tess starts itself."""

from .cli import program

raise SystemExit(program())
