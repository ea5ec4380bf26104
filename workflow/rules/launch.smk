# What happens before a run's first job, and after its last.

import atexit
from contextlib import ExitStack, chdir

from treegraft.jobs.sharing import note_wanted
from treegraft.store.renewal import Renewal
from treegraft.study import status
from treegraft.study.estimate import estimate as estimate_work
from treegraft.study.launch import typed_command
from treegraft.study.preloading import modules_for
from treegraft.study.prerequisites import require_gpu, require_prerequisites
from treegraft.study.watching import Clock, Watcher
from treegraft.support.fork_server import fork_server
from treegraft.support.forks import SERVER


def refs_to_run():
    refs = map(launch.store.find, keys_to_run())
    return [ref for ref in refs if not ref.startswith("*")]  # those are another module's


def announce(refs):
    """Say what these jobs will download and cost."""
    for text in filter(None, [plan().download_notice(), estimate_work(launch.store, refs)]):
        print(text, file=sys.stderr)


def start_run():
    store, refs = launch.store, refs_to_run()
    with exit_on_error():
        at_exit(Renewal(store, filter(is_renewed, refs)).withdraw)
        announce(refs)
        require_prerequisites(store, refs, typed_command(), USES_CONDA)
        if workflow.local_exec and not ASKS_FOR_CPU:
            require_gpu(store, refs, typed_command())
        drop_default_rate_limit()
        note_wanted(store, refs)
        status.remember(plan(), set(refs))
        start_fork_server(refs)
        watcher.start(Clock(store, refs, GPU_RULES))


def start_fork_server(refs):
    """Import once what these jobs would each import, if they are to run here and in this Python."""
    if workflow.local_exec and not USES_CONDA and sys.platform == "linux":
        exports = rule_named("export_parser") in rules_to_run()
        if modules := modules_for(launch.store, refs, exports):
            at_exit((stack := ExitStack()).close)
            os.environ[SERVER] = stack.enter_context(fork_server(modules))


def end_run():
    """Snakemake calls no handler after a dry run, or when it finds nothing to be done."""
    if has_jobs() and IS_DRY_RUN:
        announce(refs_to_run())
    elif has_jobs():
        watcher.stop()
        status.remember(plan(), ())


def at_exit(function):
    """Call a function as Snakemake ends. By then it has left the folder of `--directory`."""
    folder = Path.cwd()

    @atexit.register
    def call():
        with chdir(folder):
            function()


if IS_MAIN_PROCESS:
    with exit_on_error():
        watcher = Watcher(folders(), logger.warning)
    at_exit(end_run)
