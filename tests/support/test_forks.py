"""A program in a fork behaves as it would in a Python of its own, and leaves no process."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from treegraft.support.fork_server import ONE_THREAD
from treegraft.support.forks import SERVER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

LIBRARY = """
import os, tempfile
IMPORTER, VERSION = os.getpid(), 1
tempfile.gettempdir()
"""
PROGRAM = """
import json, os, signal, sys, tempfile, time
import library

signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
facts = {"forked": library.IMPORTER != os.getpid(), "version": library.VERSION, "pid": os.getpid()}
facts |= {"folder": os.getcwd(), "temporary": tempfile.gettempdir(), "arguments": sys.argv[1:]}
try:
    print(json.dumps(facts | {"environment": dict(os.environ)}), flush=True)
    exec(sys.argv[1])
finally:
    print("cleaned up", file=sys.stderr)
"""
OWNER = """
import sys
from treegraft.support.fork_server import fork_server

with fork_server(["library", "missing"]) as name:
    print(name, flush=True)
    sys.stdin.read()
"""
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | {"text": True}


class Workflow:
    """Stands for Snakemake: it owns a server, and its jobs share its process group."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        paths = os.pathsep.join([str(folder), *sys.path])
        self.environment = os.environ | ONE_THREAD | {"PYTHONPATH": paths}
        self.owner = self.start("-c", OWNER, group=0)
        self.environment[SERVER] = self.owner.stdout.readline().strip()
        (self.server,) = psutil.Process(self.owner.pid).children()

    def start(self, *arguments, group, **variables):
        options = PIPES | {"cwd": self.folder / "work", "env": self.environment | variables}
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        process = subprocess.Popen([sys.executable, *arguments], process_group=group, **options)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def job(self, code="", module="treegraft.support.forks", **variables):
        """Start a job, and return it with what its program has found."""
        arguments = filter(None, [module, "program"])
        job = self.start("-m", *arguments, code, group=self.owner.pid, **variables)
        facts = json.loads(job.stdout.readline())
        client = psutil.Process(job.pid)
        while facts["forked"] and client.status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)  # until it has set its signal handlers, and waits
        return job, facts


@pytest.fixture
def start(tmp_path):
    def start(library=LIBRARY):
        (tmp_path / "work").mkdir()
        (tmp_path / "library.py").write_text(library)
        (tmp_path / "program.py").write_text(PROGRAM)
        return Workflow(tmp_path, stack)

    with ExitStack() as stack:
        yield start


def wait_for_end(pid):
    with suppress(psutil.NoSuchProcess):
        process, deadline = psutil.Process(pid), time.monotonic() + 60
        while process.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, f"{process.cmdline()} is left running"
            time.sleep(0.01)


@pytest.mark.parametrize(
    ("code", "status"),
    [("print(input(), end='')", 0), ("sys.exit(3)", 3), ("sys.exit('why')", 1), ("1 / 0", 1)],
)
def test_a_fork_does_what_a_new_python_does(start, tmp_path, code, status):
    workflow, ends = start(), {}
    for module in ("treegraft.support.forks", None):
        job, facts = workflow.job(code, module, TMPDIR=str(tmp_path), WORD="ŋ \udcff")
        output, errors = job.communicate("typed")
        del facts["pid"]
        ends[facts.pop("forked")] = job.returncode, facts, output, errors.splitlines()[-1]
    assert ends[True] == ends[False]
    assert ends[True][0] == status


def test_a_job_with_more_threads_starts_afresh(start):
    workflow = start()
    assert not workflow.job(OMP_NUM_THREADS="4")[1]["forked"]
    assert workflow.job()[1]["forked"]


def test_changed_code_takes_effect_in_the_next_job(start, tmp_path):
    workflow = start()
    assert workflow.job()[1]["forked"]
    (tmp_path / "library.py").write_text(LIBRARY + "VERSION = 2")
    assert workflow.job()[1]["version"] == 2


def test_nothing_is_forked_once_an_import_has_started_a_thread(start):
    thread = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
    assert not start(LIBRARY + thread).job()[1]["forked"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can change users")
def test_the_server_runs_nothing_for_another_user(start):
    workflow = start()
    client = f"""
import os
from treegraft.support import forks
forks.is_own = lambda connection: True  # so that it is the server that must refuse
os.seteuid(65534)
print(forks.run_in_fork(os.environ["{SERVER}"], ["program", ""], os.environ))
"""
    assert workflow.start("-c", client, group=0).communicate() == ("None\n", "")


def test_kill_lets_a_job_clean_up(start):
    job, facts = start().job("time.sleep(600)")
    job.terminate()
    assert (facts["forked"], job.wait(60), job.stderr.read()) == (True, 143, "cleaned up\n")


def test_ctrl_c_interrupts_a_job_once_and_ends_the_server(start):
    workflow = start()
    job, facts = workflow.job("time.sleep(600)")
    os.killpg(workflow.owner.pid, signal.SIGINT)
    assert (facts["forked"], job.wait(60)) == (True, 130)
    errors = job.stderr.read()
    assert errors.startswith("cleaned up\n") and errors.count("KeyboardInterrupt") == 1
    wait_for_end(workflow.server.pid)


@pytest.mark.parametrize("killed", ["client", "fork", "server"])
def test_a_killed_job_fails_and_stops_working_and_the_next_one_runs(start, killed):
    workflow = start()
    job, facts = workflow.job("time.sleep(600)")
    pids = {"client": job.pid, "fork": facts["pid"], "server": workflow.server.pid}
    os.kill(pids[killed], signal.SIGKILL)
    assert job.wait(60) == {"client": -9, "fork": 137, "server": 1}[killed]
    wait_for_end(facts["pid"])
    job, facts = workflow.job()
    assert (job.wait(60), facts["forked"]) == (0, killed != "server")


def test_the_server_of_a_killed_workflow_ends_with_its_last_job(start):
    workflow = start()
    job, facts = workflow.job("print(input())")
    workflow.owner.kill()
    workflow.owner.wait()
    assert (facts["forked"], job.communicate("done")[0], job.returncode) == (True, "done\n", 0)
    wait_for_end(workflow.server.pid)
