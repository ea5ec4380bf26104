"""Following a page of the manual as its reader would: in bash, from top to bottom."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from helpers import ROOT, run
from markdown_it import MarkdownIt

# These would need a package index, or start this test again. `.ci/run` runs them in earnest.
REHEARSALS = {
    "make test": "make --dry-run test",
    "pip install .": "pip install --dry-run --no-index --no-deps --no-build-isolation "
    + shlex.quote(str(ROOT)),
}
BASH = "import os, sys; os.execvp('bash', ['bash', '-e', '-o', 'pipefail', '-c', sys.argv[1]])"


@dataclass
class Step:
    command: str
    output: str  # standard error, and then standard output
    shown: list[str] = field(default_factory=list)  # the lines of output that the page prints


class Reader:
    """Runs a page's commands in `folder`, and saves and edits the files that it shows.

    A command must succeed, unless it contains `refused`; then it must fail. In the editor, the
    reader accepts up to `trees` trees as they are, and presses Ctrl-C.
    """

    def __init__(self, folder, env, trees=2, refused=None):
        self.folder, self.trees, self.refused = folder, trees, refused
        path = os.pathsep.join(
            [str(Path(sys.executable).parent), env.get("PATH", os.environ["PATH"])]
        )
        self.env = {"HF_HUB_OFFLINE": "1", "TREEGRAFT_CACHE": str(folder / "cache")} | env
        self.env |= {"PATH": path, "BROWSER": "true", "OMP_NUM_THREADS": "1", "MAKEFLAGS": ""}
        self.steps: list[Step] = []

    def follow(self, page):
        for block in MarkdownIt().parse((ROOT / page).read_text("utf-8")):
            if block.type not in ("fence", "code_block") or block.info in ("mermaid", "text"):
                continue
            lines = re.sub(r"\\\n *", "", block.content).splitlines()
            if block.info == "sh":
                for line in lines:
                    self.type(line)
            elif block.info == "console":
                for line in lines:
                    if line.startswith("$ "):
                        self.type(line.removeprefix("$ "))
                    elif line != "...":
                        self.steps[-1].shown.append(line)
            elif block.info == "yaml":  # its first line names the file
                (self.folder / lines[0].removeprefix("# ")).write_text(block.content, "utf-8")
            elif block.info == "diff":
                self.edit(self.folder / "grammar.yaml", lines)
            else:
                raise AssertionError(f"{page}: no way to follow a block of '{block.info}'")
        return self

    def ran(self, words):
        """The steps whose commands contain these words."""
        return [step for step in self.steps if words in step.command]

    def edit(self, file, diff):
        text = file.read_text("utf-8")
        for old, new in zip(diff[::2], diff[1::2], strict=True):
            assert text.count(f"\n{old[1:]}") == 1, f"{file.name} has no line {old[1:]}"
            text = text.replace(f"\n{old[1:]}", f"\n{new[1:]}")
        file.write_text(text, "utf-8")

    def type(self, line):
        if not (command := re.sub(r"(^| +)# .*", "", line)):
            return
        if command.startswith("treegraft annotate"):
            status, output = self.annotate(command)
        else:
            # `run` starts only the environment's programs, so its Python gives way to bash.
            script = REHEARSALS.get(command, command)
            done = run("python", "-c", BASH, script, cwd=self.folder, env=self.env, text=True)
            status, output = done.returncode, done.stderr + done.stdout
        print(f"$ {command}\n{output}")  # pytest shows this if the test fails
        is_refused = self.refused is not None and self.refused in command
        assert (status != 0, "Traceback" in output) == (is_refused, False), command
        self.steps.append(Step(command, output))

    def annotate(self, command):
        with subprocess.Popen(
            ["bash", "-c", f"exec {command}"],
            cwd=self.folder,
            env=os.environ | self.env,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as editor:
            output = ""
            try:
                for line in editor.stderr:
                    output += line
                    if address := re.match(r"The editor is at (\S+)", line):
                        self.accept_trees(address[1])
                        break
            finally:
                editor.send_signal(signal.SIGINT)
            output += editor.stderr.read()
        return editor.returncode, output

    def accept_trees(self, address):
        def ask(path, body=None):
            data = body and json.dumps(body).encode()
            request = Request(f"{address}api/{path}", data, {"Content-Type": "application/json"})
            with urlopen(request) as answer:
                return json.load(answer)

        view = ask("sentence")
        for _ in range(self.trees):
            edit = {key: view[key] for key in ("id", "version", "cells")}
            ask("edit", edit | {"action": "accept", "tab": "reader"})
            view = ask(f"sentence?{urlencode({'id': view['id'], 'go': 'best'})}")
