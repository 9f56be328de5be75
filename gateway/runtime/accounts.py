"""Finds which account on this machine made a connection, and keeps the secret that serves where nothing can tell."""

import asyncio
import ipaddress
import os
import secrets
import socket
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from gateway.errors import StateError
from gateway.settings import Settings
from gateway.state import is_postgresql, state_folder

Address = tuple[str, int]
SystemAccount = frozenset[str]
"""The names of one account, in lower case: its user name and, where there is one, its uid. It is empty if unknown."""

SECRET_START = "gw-"

# From Linux's sock_diag(7).
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _REQUEST = 4, 20, 1
_ANY = 0xFFFFFFFF
_HEADER = struct.Struct("=IHHII")
_QUESTION = struct.Struct("=BBxxI36sIII")
_ANSWER = struct.Struct("=4x36s24xII")
_ENDS = struct.Struct("!HH16s16s")


class Connection:
    """Looks up a connection's account when it is first needed, and only once."""

    def __init__(self) -> None:
        self._account: SystemAccount = frozenset()

    async def account(self, client: Address | None, server: Address | None) -> SystemAccount:
        if client and server and not self._account:
            self._account = await asyncio.to_thread(account_at, client, server)
        return self._account


def account_at(client: Address, server: Address) -> SystemAccount:
    """Returns the account whose program connects from `client` to `server`. It blocks."""
    try:
        ends = _plain(client), _plain(server)
    except ValueError:
        return frozenset()
    return _from_kernel(*ends) or _from_processes(*ends)


@cache
def own_account() -> SystemAccount:
    return _account_of(psutil.Process())


def is_allowed(account: SystemAccount, others: Collection[str]) -> bool:
    """Returns whether the account is the gateway's own, or one of `others`."""
    return account == own_account() or not account.isdisjoint(name.strip().lower() for name in others)


def _plain(address: Address) -> Address:
    """Returns an address as both ends spell it. An IPv6 socket shows an IPv4 address as ::ffff:127.0.0.1."""
    host = ipaddress.ip_address(address[0].partition("%")[0])
    return str(getattr(host, "ipv4_mapped", None) or host), address[1]


def _from_kernel(client: Address, server: Address) -> SystemAccount:
    """Asks Linux who made this one socket, which takes no privilege and no scan."""
    if sys.platform != "linux":
        return frozenset()
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    try:
        ends = _ENDS.pack(
            client[1], server[1], socket.inet_pton(family, client[0]), socket.inet_pton(family, server[0])
        )
        question = _QUESTION.pack(family, socket.IPPROTO_TCP, _ANY, ends, 0, _ANY, _ANY)
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.settimeout(1)
            kernel.send(_HEADER.pack(_HEADER.size + len(question), _SOCK_DIAG_BY_FAMILY, _REQUEST, 0, 0) + question)
            answer = kernel.recv(4096)
    except OSError:
        return frozenset()
    if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:
        return frozenset()
    found, uid, inode = _ANSWER.unpack_from(answer, _HEADER.size)
    # Where no connection matches, Linux answers with a listener on that port. A closed socket is said to be root's.
    if _ENDS.unpack(found)[:2] != (client[1], server[1]) or not inode:
        return frozenset()
    return _with_uid(uid)


def _from_processes(client: Address, server: Address) -> SystemAccount:
    """Returns the account of the process that holds the socket, if the system shows that process to this one."""
    with suppress(psutil.Error, OSError):
        for pid, each in _sockets():
            if pid and each.raddr and (_plain(each.laddr), _plain(each.raddr)) == (client, server):
                return _account_of(psutil.Process(pid))
    return frozenset()


def _sockets() -> Iterator[tuple[int | None, Any]]:
    try:
        yield from ((each.pid, each) for each in psutil.net_connections("tcp"))
    except psutil.AccessDenied:  # macOS lists all sockets only for root, but an account may ask its own processes
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                yield from ((process.pid, each) for each in process.net_connections("tcp"))


def _account_of(process: psutil.Process) -> SystemAccount:
    if sys.platform == "win32":
        return frozenset({process.username().lower()})
    return _with_uid(process.uids().effective)


@cache
def _with_uid(uid: int) -> SystemAccount:
    import pwd  # Windows has no such module

    try:
        return frozenset({str(uid), pwd.getpwuid(uid).pw_name.lower()})
    except KeyError:
        return frozenset({str(uid)})


def secret_file(settings: Settings) -> Path:
    return state_folder(None if is_postgresql(settings.state) else settings.state) / "url-secret"


def read_secret(settings: Settings) -> str:
    """Returns the secret that `gateway key --url` made, or "" if there is none. It blocks."""
    try:
        return secret_file(settings).read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError):
        return ""


def make_secret(settings: Settings) -> str:
    """Returns the secret, after making one if there is none."""
    if secret := read_secret(settings):
        return secret
    file, secret = secret_file(settings), SECRET_START + secrets.token_urlsafe(32)
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        with open(file, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
            opened.write(secret)
    except OSError as error:
        raise StateError(f"{file} cannot be written ({error.strerror}). Run this as the gateway's account.") from error
    return secret
