import subprocess
from dataclasses import replace

import pypdfium2
import pytest
from lxml import etree

from museagent.errors import MuseAgentError
from museagent.formats import engrave_svg, score_bytes


def test_svg_has_the_models_ids_and_keeps_text_as_text(minuet):
    title = "<script>alert(1)</script>"
    (page,) = engrave_svg(replace(minuet, title=title), colours={"n1": "red"})
    root = etree.fromstring(page)
    elements = {element.get("id"): element for element in root.iter()}
    chords = [chord for bar in minuet.bars for chord in bar.chords if not chord.hidden]
    assert {item.id for chord in chords for item in (chord, *chord.notes)} <= set(elements)
    assert (elements["bar-0"].get("data-n"), elements["n1"].get("fill")) == ("0", "red")
    assert title in "".join(root.itertext()) and not list(root.iter("{*}script"))


def test_pdf_is_a4_with_real_text(minuet):
    page = pypdfium2.PdfDocument(score_bytes(minuet, ".pdf"))[0]
    assert page.get_size() == pytest.approx((595, 842), abs=1)
    assert "Allegro" in page.get_textpage().get_text_range()


def test_an_abort_of_the_engraver_is_an_error(minuet, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, -6, b"[", b""))
    with pytest.raises(MuseAgentError, match="engraver failed"):
        engrave_svg(minuet)
