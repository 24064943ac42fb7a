import html
import json
import os
import re
import shutil
import subprocess

import pytest

from sp_reasoner.views import document as blocks
from tests.oracles.documents import AWKWARD, FOREIGN, everything, parse_of, showing

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# The report runs no script, so a page around it takes the measurements.
PROBE = """<iframe src="report.html" width="360" height="700" onload="
  const page = this.contentDocument, details = page.querySelector('details');
  const width = selector => page.querySelector(selector).getBoundingClientRect().width;
  const folded = page.body.innerText.includes('folded away');
  details.querySelector('summary').click();
  document.querySelector('pre').textContent = JSON.stringify({
    folded, text: page.body.innerText, overflow: page.documentElement.scrollWidth,
    bar: width('.bar') / width('.track'), bounds: width('.bounds') / width('.track'),
    plot: width('.plot svg')});
"></iframe><pre></pre>"""


def test_the_report_is_self_contained_and_escaped(tmp_path):
    everything(["<script>x</script>", "<b>&", "</svg>", "</title>"]).save(tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|<b>|<link|\bsrc=|href=\"[^#]|url\([^#]|@import", page)
    assert page.count("<svg") == page.count("</svg>")


def test_a_notebook_shows_the_top_of_a_long_table():
    result = showing(blocks.Table(["n"], [[k] for k in range(500)]), title="Counts")
    assert result._repr_html_().count("<td") == 100
    assert "100 of 500 rows" in result._repr_html_()
    assert repr(result) == "<Shown: Counts>"


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_the_report_works_in_a_browser_at_phone_width(tmp_path):
    wide = blocks.Table([f"column {k}" for k in range(12)], [[0.5] * 12])
    shown = everything(AWKWARD + FOREIGN).document()
    showing(shown, wide, parse_of(["word"] * 40)).save(tmp_path / "report.html")
    (tmp_path / "probe.html").write_text(PROBE)
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
        --disable-background-networking --disable-component-update --allow-file-access-from-files"""
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    command = [CHROMIUM, *flags.split(), *["--no-sandbox"] * as_root, f"--user-data-dir={tmp_path}"]
    probe = (tmp_path / "probe.html").as_uri()
    dom = subprocess.run([*command, probe], capture_output=True, encoding="utf-8", timeout=120)
    seen = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom.stdout)[1]))
    assert {*AWKWARD, *FOREIGN} <= set(seen["text"].split())
    assert (seen["folded"], "folded away" in seen["text"]) == (False, True)
    assert 250 < seen["plot"] < seen["overflow"] <= 360
    assert (seen["bar"], seen["bounds"]) == pytest.approx((0.33, 0.45), abs=0.02)
