"""How long the editor's page waits, in Chromium, while the parser learns.

The project has the sentences of the treebanks, with the trees of the first few. In each of some
others, a head is changed, and the sentence is accepted.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from itertools import chain, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from treegraft.corpus.files import write_conllu
from treegraft.reading.treebanks import read_treebank

# From a key to each of the next drawings of the tree, once the browser has painted them.
TIMED = """([key, drawings]) => new Promise((done) => {
  const times = [], start = performance.now();
  const painted = () => times.push(performance.now() - start) === drawings && done(times);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(painted)))
    .observe(document.querySelector("#tree"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def measure(page: Page, address: str, sentences: int) -> dict[str, list[float]]:
    def learnt() -> int:
        return page.request.get(f"{address}api/progress").json()["learnt"]

    found: dict[str, list[float]] = {"edit": [], "tree": [], "next": [], "learnt": []}
    for done in range(sentences):
        for _ in range(3):
            page.keyboard.press("ArrowRight")
            page.wait_for_selector("body[aria-busy=false]")
            edit, tree = page.evaluate(TIMED, ["r", 2])
            found["edit"].append(edit)
            found["tree"].append(tree)
        start = time.monotonic()
        found["next"] += page.evaluate(TIMED, ["Enter", 1])
        while learnt() <= done:
            time.sleep(0.1)
        found["learnt"].append(1000 * (time.monotonic() - start))
    return found


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebank", type=Path, nargs="+")
    arguments.add_argument("--size", type=int, default=10_000, help="of the project")
    arguments.add_argument("--trees", type=int, default=500, help="that it starts with")
    arguments.add_argument("--sentences", type=int, default=10, help="to correct")
    options = arguments.parse_args()
    trees = list(islice(chain(*map(read_treebank, options.treebank)), options.size))
    given = [*trees[: options.trees], *(tree.words_only() for tree in trees[options.trees :])]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_conllu(Path(folder, "text.conllu"), given)
        command = [str(Path(sys.executable).with_name("treegraft")), "annotate", "text.conllu"]
        command += ["--language=und", "--project=project", "--no-browser"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                (address,) = next(filter(None, (re.findall(r"http\S+", x) for x in server.stderr)))
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0
                ).new_page()
                page.goto(address)
                page.wait_for_selector("body[aria-busy=false]")
                found = measure(page, address, options.sentences)
            finally:
                server.kill()
    print(f"{len(given):,} sentences", "times", "median_ms", "longest_ms", sep="\t")
    for name, times in found.items():
        print(name, len(times), round(median(times)), round(max(times)), sep="\t")


if __name__ == "__main__":
    main()
