"""Compare each file's notes with another library's reading: python lab/formats_oracle.py FORMATS_FOLDER

music21 reads MusicXML, and converter21 reads MEI, kern and the first tune of an ABC file. A note is its written
pitch, its onset in the bar and its duration; grace notes are left out.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import converter21
import music21

from museagent.formats import read_score


def ours(path: Path) -> Counter:
    chords = (chord for bar in read_score(path).bars for chord in bar.chords if not chord.grace)
    return Counter((note.pitch.midi, float(c.onset), float(c.duration)) for c in chords for note in c.notes)


def theirs(path: Path) -> Counter:
    score = music21.converter.parse(path, forceSource=True)
    score = score.scores[0] if isinstance(score, music21.stream.Opus) else score
    return Counter(
        (pitch.midi, float(note.offset), float(note.quarterLength))
        for bar in score.recurse().getElementsByClass("Measure")
        for note in bar.flatten().notes
        if note.quarterLength
        for pitch in note.pitches
    )


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    converter21.register()
    for kind, pattern in (("musicxml", "*.*l"), ("abc", "*.abc"), ("kern", "*.krn"), ("mei", "*.mei")):
        totals: Counter[str] = Counter()
        for path in sorted((folder / kind).rglob(pattern)):
            try:
                other = theirs(path)
            except Exception:
                totals["refused by the other library"] += 1
                continue
            own = ours(path)
            shared = (own & other).total()
            totals.update(files=1, identical=own == other, notes=other.total(), agreeing=shared)
            if own != other:
                print(f"  {path.name}: {shared} of {other.total()}", list(own - other)[:1], list(other - own)[:1])
        print(kind, dict(totals), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
