"""Compare each MEI file's notes with Verovio's timemap: python lab/mei_oracle.py MEI_FOLDER

A note is its sounding pitch, its onset in the bar and its duration, matched by id. Verovio plays grace notes in the
time of their neighbours and spreads arpeggios, so both are taken out first, and ids are added where a file has none.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import verovio
from lxml import etree

from museagent.formats import read_score

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
Notes = dict[str, tuple[int, float, float]]


def prepare(source: Path, target: Path) -> None:
    tree = etree.parse(source)
    for element in tree.xpath("//*[@grace or local-name()='graceGrp' or local-name()='arpeg']"):
        element.getparent().remove(element)
    for number, note in enumerate(tree.iter("{*}note")):
        note.set(XML_ID, note.get(XML_ID, f"added{number}"))
    tree.write(target)


def ours(path: Path) -> Notes:
    score = read_score(path)
    shifts = {staff: part.transposition[1] for part in score.parts for staff in part.staves}
    return {
        note.id: (note.pitch.midi + shifts[note.staff], round(float(chord.onset), 3), round(float(chord.duration), 3))
        for bar in score.bars
        for chord in bar.chords
        for note in chord.notes
    }


def theirs(path: Path) -> Notes:
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "expandNever": True})
    toolkit.loadFile(str(path))
    notes, starts, bar_start = {}, {}, 0.0
    for entry in toolkit.renderToTimemap({"includeMeasures": True}):
        now = entry["qstamp"]
        bar_start = now if "measureOn" in entry else bar_start
        starts |= dict.fromkeys(entry.get("on", ()), (now, now - bar_start))
        for name in entry.get("off", ()):
            start, onset = starts[name]
            notes[name] = (toolkit.getMIDIValuesForElement(name)["pitch"], round(onset, 3), round(now - start, 3))
    return notes


def main(folder: Path) -> None:
    verovio.enableLog(verovio.LOG_OFF)
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch) / "plain.mei"
        for path in sorted(folder.rglob("*.mei")):
            prepare(path, plain)
            own, other = ours(plain), theirs(plain)
            names = own | other
            differing = [(name, own.get(name), other.get(name)) for name in names if own.get(name) != other.get(name)]
            totals.update(files=1, identical=not differing, notes=len(names), agreeing=len(names) - len(differing))
            if differing:
                print(f"  {path.name}: {len(differing)} of {len(names)} differ", differing[:2], flush=True)
    print(dict(totals))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
