"""The web server, on a thread of its own."""

import logging
import mimetypes
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ...base.errors import TessError, explain
from ...base.text import shorten
from .access.gate import Connection, Gate
from .access.pairing import Pairing
from .access.place import Place
from .api import Api

STATIC = Path(__file__).with_name("static")
MAX_CONNECTIONS = 200
KEEP_SECONDS = 120
STOP_SECONDS = 1


@contextmanager
def running(place: Place, pairing: Pairing) -> Iterator[threading.Thread]:
    mimetypes.add_type("application/manifest+json", ".webmanifest")
    logging.getLogger("uvicorn.error").disabled = not os.environ.get("TESS_DEBUG")
    with closing(Api(pairing)) as api:
        app = Starlette(
            routes=[Mount("/api", routes=api.routes), Mount("/", StaticFiles(directory=STATIC, html=True))],
            middleware=[Middleware(GZipMiddleware, compresslevel=4)],
            exception_handlers=dict.fromkeys((HTTPException, ValidationError, TessError, OSError, Exception), _failed),
        )
        config = uvicorn.Config(
            Gate(app, place.served, pairing),
            http=Connection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_keep_alive=KEEP_SECONDS,
            timeout_graceful_shutdown=STOP_SECONDS,
            ssl_certfile=place.cert,
            ssl_keyfile=place.key,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([place.listener],), name="web", daemon=True)
        thread.start()
        try:
            yield thread
        finally:
            server.should_exit = True
    thread.join(2 * STOP_SECONDS)


def _failed(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return JSONResponse(
            {"error": shorten(f"{fault['loc'][-1] if fault['loc'] else 'request'}: {fault['msg']}", 200)}, 400
        )
    return JSONResponse({"error": shorten(str(explain(error)), 1000)}, 409 if isinstance(error, TessError) else 500)
