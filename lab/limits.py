"""The figures of docs/limits.md. Each case is a whole command in a new data folder. It needs Linux.

    python -m lab.limits refusals [WORD...]    # input past each limit, with 2 GB of memory and 30 CPU seconds
    python -m lab.limits growth [WORD...]      # each job at a usual size and at ten times that

Words choose the cases that have them in their names.
"""

import argparse
import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import wave
import zipfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from museagent import formats
from museagent.score import Performance, PlayedNote
from museagent.score.lookup import struck_notes
from museagent.synth import piano
from museagent.synth.piano_recording import write_sound

Command = list[object]

# A small process in between, since a child's peak memory starts from its parent's.
_METER = """
import json, resource as r, subprocess, sys
if sys.argv[1] == "capped":
    r.setrlimit(r.RLIMIT_DATA, (2 * 10**9,) * 2), r.setrlimit(r.RLIMIT_CPU, (30, 30))
command = [sys.executable, "-c", "from museagent.cli import main; main()", *sys.argv[2:]]
done, used = subprocess.run(command, capture_output=True, text=True), r.getrusage(r.RUSAGE_CHILDREN)
print(json.dumps([done.returncode, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000, done.stderr.strip()]))
"""
_NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"


def measure(command: Command, *, capped: bool = False) -> tuple[int, float, float, str]:
    """The status, CPU seconds, peak megabytes and message."""
    meter = [sys.executable, "-c", _METER, "capped" if capped else "", *map(str, command)]
    return json.loads(subprocess.run(meter, capture_output=True, check=True).stdout)


def saved(name: str, content: str | bytes) -> str:
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def music(bars: int, seed: int = 0) -> str:
    """ABC for piano, with 12 notes and two seconds to a bar."""
    rng = random.Random(seed)
    hands = (("GABcdefg", "", 8), ("CDEFGAB", ",2", 4))
    lines = (
        f"V:{voice}\n" + "".join("".join(rng.choice(steps) + end for _ in range(count)) + "|\n" for _ in range(bars))
        for voice, (steps, end, count) in enumerate(hands, 1)
    )
    return f"X:{seed}\nT:Study {seed}\nM:4/4\nL:1/8\nQ:1/4=120\nK:G\n{''.join(lines)}\n"


def score(bars: int, suffix: str = ".musicxml") -> str:
    return saved(f"score{suffix}", formats.score_bytes(formats.parse_score(music(bars), ".abc"), suffix))


def pages(count: int) -> str:
    source, book = pypdfium2.PdfDocument(score(60, ".pdf")), pypdfium2.PdfDocument.new()
    book.import_pages(source, [0] * count)
    book.save("pages.pdf")
    return "pages.pdf"


def photo(megapixels: int) -> str:
    page = pypdfium2.PdfDocument(pages(1))[0]
    scale = (megapixels * 10**6 / page.get_width() / page.get_height()) ** 0.5
    page.render(scale=scale).to_pil().save("photo.jpg")
    return "photo.jpg"


def recording(minutes: int) -> str:
    notes = struck_notes(formats.parse_score(music(30), ".abc"))
    played = (PlayedNote(float(n.start) / 2, float(n.start + n.duration) / 2, n.sounding.midi) for n in notes)
    write_sound(Path("take.flac"), np.tile(piano.render(Performance(tuple(played)))[: 60 * 16_000], minutes), 16_000)
    return "take.flac"


def tune_book(tunes: int) -> str:
    return saved("book.abc", "".join(music(12, seed) for seed in range(tunes)))


def musicxml(bar: str) -> str:
    return f"<score-partwise><part><measure>{bar}</measure></part></score-partwise>"


def midi(events: bytes, ticks_per_quarter: int) -> str:
    track = events + b"\x00\xff\x2f\x00"
    header = b"MThd" + struct.pack(">IHHH", 6, 0, 1, ticks_per_quarter)
    return saved("a.mid", header + b"MTrk" + struct.pack(">I", len(track)) + track)


def huge_picture() -> str:
    Image.new("1", (12_500, 12_500), 1).save("a.png")
    return "a.png"


def long_sound() -> str:
    with wave.open("a.wav", "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000 * 7300))
    return "a.wav"


def archive() -> str:
    with zipfile.ZipFile("a.mxl", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("a.xml", bytes(101 * 10**6))
    return "a.mxl"


def entities() -> str:
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    return saved("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{nested}]><a>&e10;</a>')


def doubling_repeats() -> str:
    bars = ['<note pname="c" oct="4"/>', *["<mRpt/><mRpt/>"] * 60]
    measures = "".join(f"<measure><staff><layer>{bar}</layer></staff></measure>" for bar in bars)
    return saved("a.mei", f"<mei><music><section>{measures}</section></music></mei>")


REFUSALS: dict[str, Callable[[], Command]] = {
    "pixels": lambda: ["read", huge_picture()],
    "pages": lambda: ["read", pages(2001)],
    "sound": lambda: ["transcribe", long_sound(), "--engine", "builtin"],
    "XML bytes": lambda: ["read", saved("a.xml", "a" * 101 * 10**6)],
    "ABC bytes": lambda: ["read", saved("a.abc", "C" * 11 * 10**6)],
    "archive": lambda: ["read", archive()],
    "XML tags": lambda: ["read", saved("a.xml", musicxml("<a/>" * 24 * 10**6))],
    "XML depth": lambda: ["read", saved("a.xml", "<a>" * 10**6)],
    "XML entities": lambda: ["read", entities()],
    "lines": lambda: ["read", saved("a.krn", "**kern\n" + ".\n" * 4 * 10**6)],
    "notes": lambda: ["read", saved("a.abc", ("CDEF" * 20 + "|\n") * 100_000)],
    "bars": lambda: ["read", saved("a.abc", "K:C\n" + "C|\n" * 20_001)],
    "staves": lambda: ["read", saved("a.abc", "K:C\n" + "".join(f"V:{n}\nC|\n" for n in range(201)))],
    "tunes": lambda: ["read", saved("a.abc", "X:1\nK:C\nC|\n\n" * 10_001)],
    "multi-bar rests": lambda: ["read", saved("a.abc", "X:1\nK:C\nZ19999|\n\n" * 5000)],
    "repeat signs": lambda: ["read", doubling_repeats()],
    "held keys": lambda: ["read", midi(b"\x01\x90\x3c\x40" * 300 + b"\xc0\x00\xb0\x01\x01", 1)],
    "repeats": lambda: [
        "read",
        saved("a.xml", musicxml(_NOTE * 500 + '<barline><repeat times="999999999"/></barline>')),
        "-o",
        "a.mid",
    ],
    "take": lambda: ["grade", midi(b"\x00\x90\x3c\x40\x10\x3c\x00" * 60_001, 96), "--score", score(8)],
    "question": lambda: ["ask", "why " * 25_000],
    "pattern": lambda: ["search", "--pitch", "C4 " * 30_000],
    "words": lambda: ["search", "word " * 20_000],
    "CSV": lambda: ["library", "import", saved("a.csv", bytes(201 * 10**6))],
}

GROWTH: dict[str, tuple[int, Callable[[int], Command]]] = {
    "read a PDF, pages": (2, lambda size: ["read", pages(size)]),
    "read a photo, megapixels": (12, lambda size: ["read", photo(size)]),
    "transcribe, minutes": (2, lambda size: ["transcribe", recording(size), "--engine", "builtin"]),
    "MusicXML to MEI, bars": (200, lambda size: ["read", score(size), "-o", "a.mei"]),
    "MIDI to MusicXML, bars": (200, lambda size: ["read", score(size, ".mid"), "-o", "a.musicxml"]),
    "engrave a PDF, bars": (200, lambda size: ["read", score(size), "-o", "a.pdf"]),
    "analyze, bars": (200, lambda size: ["analyze", score(size)]),
    "ask, bars": (200, lambda size: ["ask", "What is the highest note?", score(size)]),
    "grade MIDI, bars": (200, lambda size: ["grade", score(size, ".mid"), "--score", score(size)]),
    "library add, tunes": (100, lambda size: ["library", "add", tune_book(size)]),
}


def run(make: Callable[..., Command], *sizes: int, capped: bool = False) -> tuple[int, float, float, str]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ |= {"MUSEAGENT_HOME": folder, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return measure(make(*sizes), capped=capped)


def main(mode: str, *words: str) -> None:
    for name in {"refusals": REFUSALS, "growth": GROWTH}[mode]:
        if words and not any(word in name for word in words):
            continue
        if mode == "refusals":
            results = [("", run(REFUSALS[name], capped=True))]
        else:
            usual, make = GROWTH[name]
            results = [(str(size), run(make, size)) for size in (usual, 10 * usual)]
        for size, (status, seconds, megabytes, message) in results:
            shown = message[-200:] if status or mode == "refusals" else ""
            print(f"{name:26}{size:>5}{seconds:7.1f} s{megabytes:6.0f} MB  status {status}  {shown}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=("refusals", "growth"))
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    main(options.mode, *options.words)
