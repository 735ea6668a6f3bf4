"""Small web sites on loopback, which remember each connection and request."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Site(ThreadingHTTPServer):
    def __init__(self, port):
        super().__init__(("127.0.0.1", port), _Handler)
        self.port, self.url = self.server_port, f"http://localhost:{self.server_port}"
        self.pages, self.requests, self.connections, self.open_sockets = {}, [], 0, 0
        """A page is its HTML, or a status, headers and a body."""

    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        """A browser hangs up when it likes."""

    def got(self, method):
        return [(path, body) for how, path, body in self.requests if how == method and path != "/favicon.ico"]


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        site, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append((self.command, self.path, body.decode()))
        if self.headers.get("Upgrade") == "websocket":  # it waits for the answer for as long as the line is open
            site.open_sockets += 1
            self.rfile.read()
            site.open_sockets -= 1
            return
        page = site.pages.get(urlsplit(self.path).path, (404, {}, "missing"))
        status, headers, text = (200, {}, page) if isinstance(page, str) else page
        self.send_response(status)
        kind = "text/javascript" if self.path.endswith(".js") else "text/html; charset=utf-8"
        for name, value in ({"Content-Type": kind, "Access-Control-Allow-Origin": "*"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def site(port=0):
    with Site(port) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
