"""Taking a port and serving on it."""

import os
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass

import uvicorn

from museagent.errors import MuseAgentError
from museagent.web.app import build_app
from museagent.web.guard import LOOPBACK_NAMES

USUAL_PORT = 8440


@dataclass(frozen=True, slots=True)
class Site:
    """A server that is already listening, so a browser can be sent to it before `run`."""

    url: str  # for this machine
    lan_urls: tuple[str, ...]
    server: uvicorn.Server
    listener: socket.socket

    def run(self) -> None:
        self.server.run([self.listener])

    def stop(self) -> None:
        self.server.should_exit = True


def open_site(
    *,
    port: int | None = None,
    model: str | None = None,
    lan: bool = False,
    names: Sequence[str] = (),
    address: str | None = None,
    new_token: bool = False,
) -> Site:
    """With `lan`, it has HTTPS and a token, and listens on `address` (by default, all) under `names` too."""
    token = certificate = None
    if (names or address or new_token) and not lan:
        raise MuseAgentError("--name, --address and --new-token go with --lan")
    if wrong := [name for name in names if not re.fullmatch("[A-Za-z0-9.-]+", name)]:
        raise MuseAgentError(f"{wrong[0]!r} is not a host name such as piano.local")
    if lan:
        from museagent.web import lan as network

        everywhere = address in (None, "0.0.0.0")
        names = [name.lower() for name in (*names, *(network.own_names() if everywhere else [address or ""]))]
        token, certificate = network.token(renew=new_token), network.certificate([*names, *LOOPBACK_NAMES])
    listener = _listen(address or ("0.0.0.0" if lan else "127.0.0.1"), port)
    bound, port = listener.getsockname()
    app = build_app(names={*names, *LOOPBACK_NAMES}, token=token, model=model or os.environ.get("MUSEAGENT_MODEL"))
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,  # it would show the token
        proxy_headers=False,
        ws="none",
        ssl_certfile=certificate,
        timeout_graceful_shutdown=3,
    )
    hosts = ["127.0.0.1" if bound == "0.0.0.0" else bound, *names]
    url, *others = (f"https://{host}:{port}/?token={token}" if lan else f"http://{host}:{port}/" for host in hosts)
    return Site(url, tuple(others), uvicorn.Server(config), listener)


def _listen(address: str, port: int | None) -> socket.socket:
    try:
        return socket.create_server((address, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(address, 0)
        raise MuseAgentError(f"cannot listen on {address}, port {port}: {os.strerror(error.errno or 0)}") from error
