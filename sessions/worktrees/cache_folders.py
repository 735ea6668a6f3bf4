"""Folders of installed packages and caches. tess never commits them, and may leave them out of kept work."""

PACKAGE_FOLDERS = ("node_modules", ".venv", ".tox")
DEPENDENCY_FOLDERS = (
    *PACKAGE_FOLDERS,
    *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle"),
    *(".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"),
)
