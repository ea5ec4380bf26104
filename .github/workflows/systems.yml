# What a linguist installs, on each system: no compiler, no studies, and nothing under the GPL.
# `.ci/run` is the whole suite, on Linux.
name: systems
on: [push, pull_request]
permissions:
  contents: read
jobs:
  use:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - run: uv pip install --torch-backend cpu ".[dev]"
      - run: >-
          pytest tests/store/test_formats.py tests/model/test_glosses.py tests/apps/test_suggest.py
          tests/methods/test_distil.py tests/apps/test_many_files.py tests/apps/test_editor.py
          tests/cli/test_python.py
      - run: treegraft parse world --text sample/text/de.txt --output parsed.conllu
      - run: treegraft transfer sample/text/de.txt --language de --quick --output german
