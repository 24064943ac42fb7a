"""Installed fonts for the scripts that Matplotlib's own font lacks."""

from functools import cache

from matplotlib import font_manager

SANS = "DejaVu Sans"
MONO = "DejaVu Sans Mono"


def families_for(text: str, first: str = SANS) -> list[str]:
    """`first`, then the families that it must fall back on to write `text`."""
    found = (family_with(letter) for letter in sorted(set(text)) if not letter.isascii())
    return list(dict.fromkeys([first, *filter(None, found)]))


@cache
def family_with(letter: str) -> str | None:
    """A family that has the letter, if one is installed."""
    for entry in _upright_fonts():
        if font_manager.get_font(entry.fname).get_char_index(ord(letter)):
            return entry.name
    return None


@cache
def _upright_fonts() -> list[font_manager.FontEntry]:
    """Sans-serif ones first. The last-resort font claims every letter and draws none."""
    fonts = [
        entry
        for entry in font_manager.fontManager.ttflist
        if (entry.style, entry.weight) == ("normal", 400) and "Last Resort" not in entry.name
    ]
    return sorted(fonts, key=lambda entry: (entry.name != SANS, "Sans" not in entry.name))
