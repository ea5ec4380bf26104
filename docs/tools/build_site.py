"""Build the manual as a searchable site in `site/`, with Zensical.

The site has the README and every file that its links lead to, at their paths in the repository.
Its menu is the map of the manual, docs/README.md.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
MAP = ROOT / "docs/README.md"
LINK = re.compile(r"\[([^\[\]]*)\]\((?!\w+:)([^)#\s]+)[^)]*\)")  # its text, and a local file


def linked_files(start: Path) -> set[Path]:
    """Return a page, and all the files that can be reached from it by links."""
    found, waiting = set[Path](), [start]
    while waiting:
        if (file := waiting.pop().resolve()) in found or not file.is_file():
            continue
        found.add(file)
        if file.suffix == ".md":
            waiting += (file.parent / path for _, path in LINK.findall(file.read_text("utf-8")))
    return found


def menu() -> list[dict[str, Any]]:
    """Return a section for each heading of the map, with the first link of each item under it."""

    def entry(title: str, path: str) -> dict[str, str]:
        return {title.replace("`", ""): (MAP.parent / path).resolve().relative_to(ROOT).as_posix()}

    sections: list[dict[str, Any]] = [{"Overview": "README.md"}, entry("The manual", MAP.name)]
    for section in MAP.read_text("utf-8").split("\n## ")[1:]:
        heading, *lines = section.splitlines()
        links = (LINK.search(line) for line in lines if line.startswith(("- ", "| ")))
        sections.append({heading: [entry(*link.groups()) for link in links if link]})
    return sections


def build(site: Path) -> None:
    """Write the site, in place of any earlier folder `site`."""
    config = yaml.safe_load(Path(__file__).with_name("site.yaml").read_bytes())
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for file in linked_files(ROOT / "README.md"):
            copy = folder / "pages" / file.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        config |= {"docs_dir": "pages", "nav": menu()}
        (folder / "mkdocs.yml").write_text(yaml.safe_dump(config))
        subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=folder, check=True)
        shutil.rmtree(site, ignore_errors=True)
        shutil.move(folder / "site", site)


if __name__ == "__main__":
    build(ROOT / "site")
    print(f"To read it: python -m http.server --bind 127.0.0.1 --directory {ROOT / 'site'}")
