"""A TCP forwarder on loopback that a test can cut or stall, as a network does."""

import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class _Carrier(socketserver.BaseRequestHandler):
    def handle(self):
        line = self.server
        with suppress(OSError), socket.create_connection(line.target) as far:
            others = {self.request: far, far: self.request}
            for end in others:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                ready = select.select(list(others), [], [], 0.05)[0]
                line.flowing.wait()
                if line.is_cut:
                    return
                for end in ready:
                    if not (data := end.recv(1 << 16)):
                        return
                    others[end].sendall(data)


class Line(socketserver.ThreadingTCPServer):
    """`url` reaches the same database as the URL that it was given."""

    daemon_threads, block_on_close, request_queue_size = True, False, 128

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Carrier)
        parts = urlsplit(url)
        user, at, _ = parts.netloc.rpartition("@")
        self.target = (parts.hostname, parts.port or 5432)
        self.url = parts._replace(netloc=f"{user}{at}127.0.0.1:{self.server_address[1]}").geturl()
        self.flowing = threading.Event()
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def cut(self):
        self.is_cut = True
        self.flowing.set()

    def stall(self):
        """Connections stay open and take bytes, but nothing arrives."""
        self.flowing.clear()

    def mend(self):
        self.is_cut = False
        self.flowing.set()

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()
