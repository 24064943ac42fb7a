"""The one way in from files and the one way out to them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from sp_reasoner.base.errors import InputError, Place, TooLarge, did_you_mean
from sp_reasoner.base.limits import MAX_FILE_BYTES
from sp_reasoner.base.text import Text

Source: TypeAlias = str | os.PathLike[str]
"""A path, or the name of a bundled example."""

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the examples inside the package, a checkout beside it.
CORPORA = _PACKAGE / "corpora" if (_PACKAGE / "corpora").is_dir() else _PACKAGE.parent / "corpora"


def bundled(*folders: str) -> dict[str, Path]:
    """The examples in these folders of `corpora`, by name. An earlier folder wins."""
    return {
        path.stem: path
        for folder in reversed(folders)
        for path in sorted((CORPORA / folder).glob("*.*"))
    }


def locate(source: Source, *folders: str) -> Path:
    """The file that `source` names: a path if there is one, else an example in `folders`.

    `patterns/smoke` picks one folder's. `smoke.sp` is never an example, as it may be an edited copy
    in some other place.
    """
    path, examples = Path(source), bundled(*folders)
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110 (Path's raises on long names)
        return path
    if str(source) in examples:
        return examples[str(source)]
    exact = {f"{each}/{name}": file for each in folders for name, file in bundled(each).items()}
    if str(source) in exact:
        return exact[str(source)]
    alike = [name for name, file in exact.items() if file.name == str(source)]
    hint = did_you_mean(str(source), examples, "check the path, or list the names: spr examples")
    hint = f"the bundled one is called {alike[0]}" if alike else hint
    raise InputError(f"no file or bundled example is called {str(source)!r}", hint)


def read_text(path: Path, encoding: str = "utf-8", *, strict: bool = True) -> Text:
    """The tidied text of a file. Unless `strict`, bad bytes stay in it, as lone surrogates."""
    errors = "strict" if strict else "surrogateescape"
    try:
        text = Text(_read_bytes(path).decode(encoding, errors), str(path))
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}", "try latin-1 or utf-16") from None
    except UnicodeDecodeError as error:
        before = Text(error.object[: error.start].decode(encoding, "replace"), str(path))
        problem = f"byte {error.object[error.start]:#04x} is not {encoding}"
        raise not_text(problem, before.place(len(before.content))) from None
    if strict and "\0" in text.content:
        raise not_text("a NUL character is not text", text.place(text.content.index("\0")))
    return text


def not_text(problem: str, place: Place) -> InputError:
    """The error for a file that is in some other encoding."""
    return InputError(problem, "save the file as UTF-8, or give its --encoding", place)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:  # a pipe has no size, so the read is bounded as well
            oversized = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            data = b"" if oversized else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}", "check the path") from None
    if oversized or len(data) > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES // 10**6} MB"
        raise TooLarge(f"{path} is larger than the limit of {limit}", "split the file")
    return data


def protect_inputs(output: Source, inputs: Iterable[Source]) -> None:
    """Refuse an output path that is one of the inputs, under any name."""
    target = Path(output)
    for path in map(Path, inputs):
        if target.exists() and path.exists() and target.samefile(path):
            raise InputError(f"the output {target} is also an input", "choose another name")


def write_file(output: Source, content: str | bytes | Iterable[str]) -> None:
    """Write a whole file, perhaps from a stream of pieces, or leave what was there."""
    pieces = [content] if isinstance(content, str | bytes) else content
    path = Path(output).resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        try:
            with draft.open("wb") as file:
                file.writelines(each.encode() if isinstance(each, str) else each for each in pieces)
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}", "check the path") from None
