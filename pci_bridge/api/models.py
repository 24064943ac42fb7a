"""Any kind of model from its file, by the file's ending."""

from pathlib import Path

from pci_bridge.api.bayes import load_network, load_table
from pci_bridge.api.knowledge import load_knowledge
from pci_bridge.comparison.translation.choices import Choices
from pci_bridge.comparison.translation.routes import AnyModel
from sp_reasoner.base.errors import InputError
from sp_reasoner.corpus import Corpus
from sp_reasoner.formats.loading import Format, load_corpus


def read_model(path: Path, format: Format | None, encoding: str, choices: Choices) -> AnyModel:
    """A file whose ending says nothing else, or that has a `format`, is a corpus."""
    match "" if format else path.suffix.lower():
        case ".rcl" | ".cl" | ".rpcl" | ".pcl":
            return load_knowledge(path, encoding=encoding)
        case ".bif":
            return load_network(path, encoding=encoding, memory_gb=choices.memory_gb)
        case ".csv" | ".tsv" | ".arff":
            return load_table(
                path,
                weights=choices.weights,
                target=choices.target,
                encoding=encoding,
                memory_gb=choices.memory_gb,
            )
        case ".toml":
            raise InputError(f"{path} is a scenario, not one model", "run it with spr compare")
    old = load_corpus(path, format=format, encoding=encoding)
    return old if isinstance(old, Corpus) else old.corpus
