"""Small files that would grow without bound are refused, with the cause."""

import struct

import pytest

from museagent.errors import MuseAgentError
from museagent.formats import read_score, score_bytes

NOTE = '<note pname="c" oct="4" dur="16"/>'
XML_NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"


def mei(*bars):
    measures = "".join(f"<measure><staff><layer>{bar}</layer></staff></measure>" for bar in bars)
    return f"<mei><music><section>{measures}</section></music></mei>"


def musicxml(bar):
    return f"<score-partwise><part><measure>{bar}</measure></part></score-partwise>"


def never_released():
    track = b"".join(bytes([1, 0x90, 60 + key % 20, 64]) for key in range(100)) + b"\xc0\x00\xff\x2f\x00"
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, 1) + b"MTrk" + struct.pack(">I", len(track)) + track


def nested_copies():
    inner = [NOTE, *(f'<beam copyof="#b{number}"/>' for number in range(9))]
    return mei("".join(f'<beam xml:id="b{n}">{"<beam>" * 200}{text}{"</beam>" * 201}' for n, text in enumerate(inner)))


CASES = {
    "large.krn": (lambda: "**kern\n" + "4c\n" * 4_000_000, "larger than 10 MB"),
    "notes.abc": (lambda: "K:C\n" + ("CDEF" * 1000 + "\n") * 251, "1,000,000 notes"),
    "rests.abc": (lambda: "X:1\nK:C\nZ19999|\n\n" * 5000, "100,000 bars of rest"),
    "voices.abc": (lambda: "K:C\n" + "".join(f"V:{number}\nC|\n" for number in range(1002)), "1,000 voices"),
    "primes.abc": (lambda: "K:C\n" + "".join(f"C/{number}" for number in range(100, 200)), "no common measure"),
    "pieces.krn": (lambda: "**kern\n4c\n*-\n" * 10_001, "10,000 pieces"),
    "line.krn": (lambda: "**kern\n" + "(" * 100_000 + "4c", "line 2 is longer"),
    "tags.xml": (lambda: musicxml("<a/>" * 6_000_000), "6,000,000 XML tags"),
    "repeat.xml": (lambda: musicxml(XML_NOTE * 500 + '<barline><repeat times="9000"/></barline>'), "repeats unfold"),
    "rests.mei": (lambda: mei('<multiRest num="9999"/>' + "<rest/>" * 20), "100,000 notes and rests"),
    "nested.mei": (nested_copies, "nested too deeply"),
    "held.mid": (never_released, "held over barlines"),
}


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit(tmp_path, name):
    make, cause = CASES[name]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(MuseAgentError, match=cause):
        score_bytes(read_score(tmp_path / name), ".mid")


def test_repeat_signs_that_double_each_bar(tmp_path, monkeypatch):
    monkeypatch.setattr("museagent.formats.draft.MAX_COPIES", 1000)
    (tmp_path / "a.mei").write_text(mei(NOTE, *["<mRpt/><mRpt/>"] * 60))
    with pytest.raises(MuseAgentError, match="repeated"):
        read_score(tmp_path / "a.mei")
