"""A Python that imports slow libraries once, and then forks for each program that `forks` brings.

A fork takes its client's streams, folder and environment. It stays in the server's process group,
so Ctrl-C and Ctrl-Z reach it as they reach any job, and it is killed if its client is, or
the server. Every client that the server declines runs its program itself, with the same result.

multiprocessing's server does none of that, and serves only the process that started it.
This is for Linux alone: the system libraries of macOS do not survive a fork.
"""

import atexit
import ctypes
import gc
import json
import os
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from uuid import uuid4

from treegraft.support.forks import STARTED, STREAMS, is_own, run_here

# As Snakemake sets them for a job with one thread. Pools of threads would not survive a fork.
ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")], "1"
)
# The starts of the variables that Python and the libraries read as they load, and never again.
READ_ONCE = (
    *("PYTHON", "LANG", "LC_", "TZ", "LD_", "MALLOC_", "GLIBC_"),
    *("OMP_", "GOMP_", "KMP_", "OPENBLAS_", "MKL_", "TORCH", "PYTORCH_", "ATEN_"),
    *("NUMBA_", "HF_", "HUGGINGFACE_", "TRANSFORMERS_"),
)
PR_SET_PDEATHSIG = 1  # from linux/prctl.h


@contextmanager
def fork_server(
    modules: Iterable[str], environment: Mapping[str, str] = os.environ
) -> Iterator[str]:
    """Start a server that imports these modules, and yield its name for `run_in_fork`.

    When the block or this process ends, the server lets its forks finish, and ends too.
    """
    name = f"treegraft-{uuid4().hex}"
    command = [sys.executable, "-m", __name__, *modules]
    owner, stdin = socket.socketpair()
    with stdin, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")  # an abstract address, which leaves no file behind
        listener.listen(socket.SOMAXCONN)  # so clients can queue while the server imports
        socket.send_fds(owner, [b"."], [listener.fileno()])
        server = subprocess.Popen(command, stdin=stdin.fileno(), env={**environment, **ONE_THREAD})
    with server, owner:
        yield name


@dataclass(frozen=True)
class Request:
    streams: list[int]
    executable: str
    command: list[str]
    folder: str
    environment: dict[str, str]

    def adopt(self) -> None:
        """Make this process like the one that the client would have been."""
        for number, stream in enumerate(self.streams):
            os.dup2(stream, number)
        self.close()
        os.chdir(self.folder)
        os.environ.clear()
        os.environ.update(self.environment)
        sys.path[0], tempfile.tempdir = self.folder, None

    def close(self) -> None:
        for stream in self.streams:
            os.close(stream)


class Server:
    """Serves the listening socket that `owner` sends, until `owner` is closed."""

    def __init__(self, owner: socket.socket, modules: Iterable[str]) -> None:
        stops = signal.SIGINT, signal.SIGTERM  # they are meant for the forks and for the owner
        self._handlers = {number: signal.signal(number, signal.SIG_IGN) for number in stops}
        self._variables, self._start = _read_once(os.environ), time.time()
        # An import may then ask torch for GPUs without starting CUDA, which would fail in forks.
        os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
        gc.disable()
        for name in modules:
            with suppress(Exception):  # a job that needs the module will report it, in its log
                import_module(name)
        gc.freeze()  # or each fork's first collection would copy every page
        gc.enable()
        files = (getattr(module, "__dict__", {}).get("__file__") for module in sys.modules.values())
        self._sources = [Path(file) for file in files if file and Path(file).is_file()]

        (listener,) = socket.recv_fds(owner, 1, 1)[1]
        self._listener, self._owner = socket.socket(fileno=listener), owner
        self._clients: dict[int, socket.socket] = {}  # by their forks' process ids
        self._woken, self._waker = socket.socketpair()
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno())
        self._handlers[signal.SIGCHLD] = signal.signal(signal.SIGCHLD, lambda *_: None)
        self._selector = selectors.PollSelector()
        for each in (self._listener, self._owner, self._woken):
            self._selector.register(each, selectors.EVENT_READ)

    def serve(self) -> Request | None:
        """Return a request in each fork, and None in the server when its work is over."""
        while self._clients or self._owner in self._selector.get_map():
            (ready, _), *_ = self._selector.select()
            if ready.fileobj is self._owner:
                self._selector.unregister(self._owner)
            elif ready.fileobj is self._woken:
                self._report_ended()
            elif ready.fileobj is not self._listener:
                self._pass_on_signal(ready.data)
            elif request := self._accept():
                return request
        return None

    def _accept(self) -> Request | None:
        client = self._listener.accept()[0]
        if not (request := _read_request(client)):
            client.close()
            return None
        if not self._can_run(request):
            client.close()
        elif fork := os.fork():
            self._clients[fork] = client
            self._selector.register(client, selectors.EVENT_READ, fork)
        else:
            self._become_fork(client)
            return request
        request.close()
        return None

    def _can_run(self, request: Request) -> bool:
        """Whether a fork would do just what a new Python would."""
        try:
            return (
                Path(request.executable).parent == Path(sys.executable).parent
                and _read_once(request.environment) == self._variables
                # A fork would lack any thread that an import has started, such as CUDA's.
                and len(list(Path("/proc/self/task").iterdir())) == 1
                and all(source.stat().st_ctime < self._start for source in self._sources)
            )
        except OSError:  # an upgrade has deleted a source file
            return False

    def _become_fork(self, client: socket.socket) -> None:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # if the server is killed
        signal.set_wakeup_fd(-1)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        with suppress(ConnectionError):  # the server kills a fork whose client has gone
            client.send(STARTED)  # only now, or a signal that the client sends might be ignored
        own = self._listener, self._owner, self._woken, self._waker
        for each in (*own, client, *self._clients.values()):
            each.close()

    def _pass_on_signal(self, fork: int) -> None:
        client, sent = self._clients[fork], b""
        with suppress(ConnectionError):
            sent = client.recv(1)
        if not sent:
            self._selector.unregister(client)
        os.kill(fork, sent[0] if sent else signal.SIGKILL)

    def _report_ended(self) -> None:
        self._woken.recv(4096)
        for fork in list(self._clients):
            has_ended, how = os.waitpid(fork, os.WNOHANG)
            if has_ended:
                code = os.waitstatus_to_exitcode(how)
                with self._clients.pop(fork) as client, suppress(ConnectionError):
                    if client in self._selector.get_map():
                        self._selector.unregister(client)
                    client.send(bytes([code if code >= 0 else 128 - code]))  # as a shell has it


def _read_once(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.startswith(READ_ONCE)}


def _read_request(client: socket.socket) -> Request | None:
    """Return None if the client is another user's, or was killed before it had said all."""
    if not is_own(client):
        return None
    streams: list[int] = []
    with suppress(ConnectionError, ValueError), client.makefile("rb") as lines:
        streams = socket.recv_fds(client, 1, len(STREAMS))[1]
        return Request(streams, *json.loads(lines.readline()))
    for stream in streams:
        os.close(stream)
    return None


def main() -> None:
    status: object = None

    @atexit.register  # the first to be registered is the last to be called
    def exit_at_once() -> None:
        """Skip freeing each object, which would copy every page of the server's memory."""
        if isinstance(status, int):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    owner = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    try:
        if request := Server(owner, sys.argv[1:]).serve():
            request.adopt()
            run_here(*request.command)
        status = 0
    except SystemExit as end:
        status = end.code or 0
        raise


if __name__ == "__main__":
    main()
