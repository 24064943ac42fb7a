import os
from pathlib import Path

import pytest

from sp_reasoner.base.errors import InputError, TooLarge
from sp_reasoner.base.files import locate, protect_inputs, read_text, write_file
from sp_reasoner.base.limits import MAX_FILE_BYTES


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.sp"


@pytest.mark.parametrize(
    "saved", ["\ufeffcafé noir\n", "café noir\r\n", "café noir\r", "cafe\u0301\u00a0noir\n"]
)
def test_everyday_variants_read_alike(path, saved):
    path.write_bytes(saved.encode())
    assert read_text(path).content == "café noir\n"


def test_another_encoding_is_asked_for_and_never_guessed(path):
    path.write_bytes("tea\r\nun café".encode("latin-1"))
    with pytest.raises(InputError, match=r"a\.sp:2:7: byte 0xe9 .*--encoding"):
        read_text(path)
    assert read_text(path, "latin-1").content == "tea\nun café"


def test_utf16_without_a_mark_is_not_misread(path):
    path.write_bytes("a b".encode("utf-16-le"))
    with pytest.raises(InputError, match="--encoding"):
        read_text(path)


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_unknown_encoding(path, encoding):
    path.write_text("a")
    with pytest.raises(InputError, match="unknown encoding"):
        read_text(path, encoding)


def test_a_file_past_the_limit_is_refused(path):
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(TooLarge, match="200 MB"):
        read_text(path)


def test_a_file_wins_over_an_example_of_its_name_and_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("smoke").touch()
    Path("tweety").mkdir()
    assert locate("smoke", "scenarios") == Path("smoke")
    assert locate("tweety", "scenarios").name == "tweety.toml"
    with pytest.raises(InputError, match="did you mean 'tweety'"):
        locate("twety", "scenarios")


def test_a_link_to_an_input_is_not_a_safe_output(path):
    path.touch()
    link = path.with_name("b.csv")
    link.symlink_to(path)
    with pytest.raises(InputError, match="also an input"):
        protect_inputs(link, [path])


def test_a_failed_write_leaves_the_old_file_and_no_other(path):
    path.write_text("old")

    def pieces():
        yield "ne"
        raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        write_file(path, pieces())
    assert [(each.name, each.read_text()) for each in path.parent.iterdir()] == [("a.sp", "old")]


def test_a_folder_picks_among_examples_and_a_file_name_never_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert locate("patterns/smoke", "scenarios", "patterns").name == "smoke.sp"
    with pytest.raises(InputError, match="the bundled one is called patterns/smoke"):
        locate("smoke.sp", "scenarios", "patterns")
