"""Every command and snippet of the manual is run, and the output that it shows is checked."""

import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import pci_bridge
import sp_reasoner
from pci_bridge.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def stated_exit(command):
    stated = re.search(r"# exit (\d)\b", command)
    return int(stated[1]) if stated else 0


def run_commands(spr, block):
    for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        program, *arguments = shlex.split(command, comments=True)
        assert program == "spr"
        saved_as = arguments[-1] if arguments[-2:-1] == [">"] else None
        outcome = spr(*arguments[: -2 if saved_as else None])
        assert outcome.exit_code == stated_exit(command), command
        if saved_as:
            Path(saved_as).write_text(outcome.stdout, encoding="utf-8")
        printed = " ".join(outcome.output.split())
        for line in shown:
            for part in line.split("..."):
                assert " ".join(part.split()) in printed, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_as_written(spr, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, file, content in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(content, encoding="utf-8")
        elif language == "console":
            run_commands(spr, content)
        elif language == "python":
            exec(compile(content, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_has_examples_that_run(spr, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(
        rf"^ +spr ({command}\b.*)$", spr(*command.split(), "--help").stdout, re.MULTILINE
    )
    assert examples
    for example in examples:
        assert spr(*shlex.split(example, comments=True)).exit_code == stated_exit(example), example


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_reference(spr, command):
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    options = re.findall(r"^  (--[\w-]+)", spr(*command.split(), "--help").stdout, re.MULTILINE)
    assert [option for option in options if f"`{option}" not in reference] == []


@pytest.mark.parametrize("package", [sp_reasoner, pci_bridge])
def test_every_public_name_exists_and_is_in_the_reference(package):
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name in package.__all__:
        assert callable(getattr(package, name))
        assert f"`{name}" in reference


def test_the_notebook_runs_and_its_results_display_themselves(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", as_version=4)
    resources = {"metadata": {"path": tmp_path}}
    NotebookClient(notebook, timeout=120, resources=resources).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert sum("<svg" in data.get("text/html", "") for data in shown) >= 3
