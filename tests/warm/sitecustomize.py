"""On PYTHONPATH, this hands a new Python's work to `server.py`, and exits as that work did."""

import json
import os
import socket
import sys

program = [*sys.orig_argv, "-"][1]
if (address := os.environ.get("WARM_PYTHON")) and (program == "-m" or program[0] != "-"):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        request = sys.orig_argv, os.path.abspath("."), dict(os.environ)  # noqa: PTH100
        server.sendall(json.dumps(request).encode() + b"\n")
        os._exit(server.recv(1)[0])
