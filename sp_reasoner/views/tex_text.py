r"""Any text as LaTeX that pdfLaTeX sets as written.

Latin letters are left alone and a lone sign or Greek letter becomes mathematics. pdfLaTeX has no
fonts for other scripts, so each such letter becomes `\glyph{letter}`, drawn from its outline.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from sp_reasoner.views.cells import visible

_SPECIAL = {
    **{sign: rf"\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # they would be read as arguments of \\ or \item
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
}
_MATHEMATICS = dict(
    re.findall(
        r"(\S)(\S+)",
        """∧wedge ∨vee ≠neq ⊤top ⊥bot ≤leq ≥geq ≈approx ≡equiv ∈in ∀forall ∃exists ∞infty ⊨models
        →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow ∩cap ∪cup ∅emptyset
        αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi
        πpi ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi
        ΠPi ΣSigma ΦPhi ΨPsi ΩOmega""",
    )
)
_LATIN = "\u00a0-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”…†‡•€"
"""The letters and marks of the T1 and TS1 font encodings."""
_UNSAFE = re.compile(
    rf"(?P<special>[{re.escape(''.join(_SPECIAL))}])"
    r"|(?P<ligature>[-,])(?=(?P=ligature))"
    rf"|(?P<foreign>[^ -~{_LATIN}]+)"
)
_GLYPH = re.compile(r"\\glyph\{(.)\}")
_FONT_POINTS = 1000
_OUTLINE_SIZE = 0.88
"""In em: the outline fonts look larger than Latin Modern at the same size."""


def escape(text: str) -> str:
    r"""One line of text.

    >>> print(escape(r"a_b% \input{x} é λ 火"))
    a\_b\% \textbackslash{}input\{x\} é \ensuremath{\lambda} \glyph{火}
    """
    return _UNSAFE.sub(_replacement, visible(text))


def _replacement(found: re.Match[str]) -> str:
    text = found[0]
    if found["special"]:
        return _SPECIAL[text]
    if found["ligature"]:
        return text + "{}"
    if text in _MATHEMATICS:
        return rf"\ensuremath{{\{_MATHEMATICS[text]}}}"
    if unicodedata.bidirectional(text[0]) in ("R", "AL"):  # pdfLaTeX sets left to right only
        text = text[::-1]
    return "".join(rf"\glyph{{{letter}}}" for letter in text)


def glyph_definitions(body: str) -> Iterator[str]:
    r"""The lines of preamble that define `\glyph` for the letters that `body` uses."""
    letters = sorted(set(_GLYPH.findall(body)))
    if letters:
        yield r"% With fonts for these letters, \newcommand\glyph[1]{#1} can replace what follows."
        yield r"\newcommand\glyph[1]{\csname glyph\detokenize{#1}\endcsname}"
    for letter in letters:
        name = rf"\csname glyph\detokenize{{{letter}}}\endcsname"
        yield rf"\expandafter\def{name}{{{_outline(letter)}}}"


def _outline(letter: str) -> str:
    """A TikZ picture of the letter, or its code point where no installed font has it."""
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.path import Path

    from sp_reasoner.views.fonts import family_with

    family = family_with(letter)
    if family is None or not letter.isprintable():
        return rf"\fbox{{\tiny U+{ord(letter):04X}}}"
    font = get_font(findfont(FontProperties(family=[family])))
    font.set_size(_FONT_POINTS, 72)
    advance = font.load_char(ord(letter)).linearHoriAdvance / 2**16 / _FONT_POINTS
    points, codes = font.get_path()
    segments: Any = Path(points / _FONT_POINTS, codes).iter_bezier()  # its type hint is wrong
    steps = [_step(segment.control_points) for segment, _ in segments]
    frame = rf"\useasboundingbox(0,0)rectangle({advance:.3f},.7);"
    unit = f"{_OUTLINE_SIZE}em"
    return rf"\tikz[baseline=0pt,x={unit},y={unit}]{{{frame}\fill{''.join(steps)};}}"


def _step(points: Any) -> str:
    """A Bézier segment in TikZ, which has cubic curves only. A lone point starts a contour."""
    if len(points) == 3:
        start, control, end = points
        points = [start, (start + 2 * control) / 3, (end + 2 * control) / 3, end]
    form = {1: "{0}", 2: "--{1}", 4: "..controls{1}and{2}..{3}"}[len(points)]
    return form.format(*(f"({x:.3f},{y:.3f})" for x, y in points))
