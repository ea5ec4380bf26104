"""`python -m treegraft.support.forks MODULE ARGUMENTS` is `python -m MODULE ARGUMENTS`, but sooner.

The module runs in a fork of the `fork_server` that TREEGRAFT_FORK_SERVER names, which has imported
torch already. Without a server that can stand in for this Python, it runs in this process.
Every job of a study imports this file, so it imports little itself.
"""

import json
import os
import runpy
import signal
import socket
import struct
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

SERVER = "TREEGRAFT_FORK_SERVER"
STARTED = b"+"
STREAMS = 0, 1, 2


def run_here(program: str, *arguments: str) -> None:
    """Run a module, or the script at a path with a slash in it, as this process's main program."""
    sys.argv = [program, *arguments]
    if "/" in program:
        runpy.run_path(program, run_name="__main__")
    else:
        runpy.run_module(program, run_name="__main__", alter_sys=True)


def run_in_fork(server: str, command: Sequence[str], environment: Mapping[str, str]) -> int | None:
    """Have a server run a command with this process's streams and folder, and return its status.

    Return None, with nothing run, if the server has ended or declines.
    """
    folder = os.getcwd()  # noqa: PTH109
    request = json.dumps([sys.executable, command, folder, dict(environment)])
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(f"\0{server}")
            if not is_own(connection):
                return None
            socket.send_fds(connection, [b"."], STREAMS)
            connection.sendall(f"{request}\n".encode())
            if connection.recv(1) != STARTED:
                return None
        except ConnectionError:
            return None
        return _wait(connection)


def is_own(connection: socket.socket) -> bool:
    """Whether this user is at the other end. An abstract socket has no permissions to check it."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    _, user, _ = struct.unpack("iII", credentials)
    return user == os.geteuid()


def _wait(connection: socket.socket) -> int:
    def forward(number: int, frame: object) -> None:
        with suppress(ConnectionError):
            connection.send(bytes([number]))

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends Ctrl-C to the fork itself
    signal.signal(signal.SIGTERM, forward)
    with suppress(ConnectionError):
        if status := connection.recv(1):
            return status[0]
    print("error: this job's parent process was killed; run the command again", file=sys.stderr)
    return 1


if __name__ == "__main__":
    if server := os.environ.get(SERVER):
        status = run_in_fork(server, sys.argv[1:], os.environ)
        if status is not None:
            os._exit(status)
    run_here(*sys.argv[1:])
