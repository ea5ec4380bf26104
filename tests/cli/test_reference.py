"""`--help`, the reference that is generated from it and from docstrings, and the site."""

import inspect
import runpy
import shlex
from enum import Enum
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
import typer
from helpers import ROOT
from typer.testing import CliRunner

import treegraft
from treegraft.cli import GROUPS, app
from treegraft.settings import System
from treegraft.study.config import Study

COMMANDS = typer.main.get_command(app).commands
FUNCTIONS = [function for functions in GROUPS.values() for function in functions]


@pytest.fixture(scope="module")
def tool():
    return runpy.run_path(str(ROOT / "docs/tools/write_reference.py"))


def choices_in(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [each.value for each in annotation]
    return [choice for part in get_args(annotation) for choice in choices_in(part)]


def test_the_reference_is_up_to_date(tool):
    stale = [path.name for path, text in tool["pages"]().items() if path.read_text("utf-8") != text]
    assert not stale, "run `python docs/tools/write_reference.py`, and commit its pages"


def test_every_key_and_setting_is_described_with_its_choices(tool):
    page = "\n".join(tool["settings_page"]())  # raises for a field without a docstring
    rows = [line.replace("[", "") for line in page.splitlines()]
    records, seen = [Study, System], 0
    for record in records:
        for name, field in record.model_fields.items():
            records += tool["records_in"](field.annotation)
            choices = choices_in(field.annotation) if name != "columns" else []  # as for `rows`
            own = [row for row in rows if row.startswith(f"| `{name}`")]
            assert any(all(f"`{choice}`" in row for choice in choices) for row in own), name
            seen += len(choices)
    assert seen > 50


@pytest.mark.parametrize("name", [name for name in treegraft.__all__ if name.islower()])
def test_every_argument_of_a_verb_is_described(tool, name):
    rows = "\n".join(tool["function_section"](tool["definition"]("treegraft", name), name))
    described = [row.split("`")[1] for row in rows.splitlines() if row.startswith("| `")]
    assert described == list(inspect.signature(getattr(treegraft, name)).parameters)


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_help_has_no_python_types_and_names_every_choice(function):
    done = CliRunner().invoke(app, [function.__name__, "--help"])
    assert done.exit_code == 0
    assert "<" not in done.output
    command, types = COMMANDS[function.__name__], get_type_hints(function)
    for parameter in command.params:
        assert [
            each for each in choices_in(types[parameter.name]) if each not in parameter.help
        ] == []
    assert (ROOT / "docs" / command.guide.page).is_file()


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_are_valid_command_lines(name):
    assert COMMANDS[name].examples()
    for example in COMMANDS[name].examples():
        COMMANDS[name].make_context(name, shlex.split(example.partition(">")[0])[2:])


@pytest.mark.slow
def test_the_site_has_the_manuals_menu_and_a_search_that_finds_a_setting(tmp_path, browser):
    site = tmp_path / "site"
    runpy.run_path(str(ROOT / "docs/tools/build_site.py"))["build"](site)
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        page.locator("nav").get_by_role("link", name="Commands", exact=True).first.click()
        page.get_by_role("heading", name="annotate").wait_for()
        page.get_by_role("button", name="Search").first.click()
        page.keyboard.type("transformer_learning_rate")
        page.locator("a[href*='reference/settings/?h=']").first.wait_for()
        server.shutdown()
