"""The dev server of a site that is only files. Python's own would also give out `.env` to any user of this machine."""

import os
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        file = super().translate_path(path)
        return "" if any(part.startswith(".") for part in Path(file).relative_to(self.directory).parts) else file


if __name__ == "__main__":
    handler = partial(_Handler, directory=os.path.abspath(sys.argv[1]))
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), handler).serve_forever()
