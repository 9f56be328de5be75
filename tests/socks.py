"""A SOCKS5 proxy on loopback (RFC 1928 and 1929). It reaches only the names that a test gives it."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

_NO_LOGIN, _LOGIN, _NO_METHOD = 0, 2, 255
_NAME = 3
_CONNECTED, _UNREACHABLE = 0, 4


class _Handler(BaseRequestHandler):
    def read(self, size):
        data = self.request.recv(size, socket.MSG_WAITALL)
        if len(data) < size:
            raise ConnectionError
        return data

    def counted(self):
        return self.read(self.read(1)[0])

    def handle(self):
        with suppress(ConnectionError):
            if self.read(1) == b"\5" and self.log_in():
                self.connect()

    def log_in(self):
        method = _LOGIN if self.server.login else _NO_LOGIN
        if method not in self.counted():
            self.request.sendall(bytes([5, _NO_METHOD]))
            return False
        self.request.sendall(bytes([5, method]))
        if method == _NO_LOGIN:
            return True
        self.read(1)
        is_right = (self.counted().decode(), self.counted().decode()) == self.server.login
        self.request.sendall(bytes([1, not is_right]))
        return is_right

    def connect(self):
        host = self.counted().decode() if self.read(4)[3] == _NAME else socket.inet_ntoa(self.read(4))
        self.read(2)
        self.server.asked.append(host)
        port = self.server.ports.get(host)
        self.request.sendall(bytes([5, _CONNECTED if port else _UNREACHABLE, 0, 1, *[0] * 6]))
        if port:
            with socket.create_connection(("127.0.0.1", port)) as far:
                self.relay({self.request: far, far: self.request})

    def relay(self, other_end):
        while True:
            for end in select.select(list(other_end), [], [])[0]:
                if not (data := end.recv(1 << 16)):
                    return
                other_end[end].sendall(data)


class Socks(ThreadingTCPServer):
    """Connects each name in `ports` to that port of loopback, and lists the names that it was `asked` for."""

    daemon_threads = True
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.ports, self.asked, self.login = {}, [], None
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
