"""Scenarios from files and from text."""

from pathlib import Path

from pci_bridge.comparison import scenario_file
from pci_bridge.comparison.scenario import Scenario
from sp_reasoner.base.files import Source, bundled, locate, read_text
from sp_reasoner.base.text import Text

_FOLDERS = {"corpus": "patterns", "knowledge": "knowledge", "network": "networks"}


def load_scenario(source: Scenario | Source, *, encoding: str = "utf-8") -> Scenario:
    """Read a TOML scenario, and the models that it names."""
    if isinstance(source, Scenario):
        return source
    path = locate(source, "scenarios")
    return parse_scenario(read_text(path, encoding), folder=path.parent, encoding=encoding)


def parse_scenario(text: str | Text, *, folder: Source = ".", encoding: str = "utf-8") -> Scenario:
    """Read a scenario from a string. The files that it names are in `folder`, or bundled."""

    def resolve(model: str, name: str) -> Text:
        beside, examples = Path(folder, name), bundled(_FOLDERS[model])
        is_example = name in examples and not beside.is_file()
        return read_text(examples[name] if is_example else locate(beside), encoding)

    text = Text(text, "<scenario>") if isinstance(text, str) else text
    return scenario_file.parse_scenario(text, resolve)
