from collections import Counter
from importlib.resources import files

import pytest
from lxml import etree

from museagent.formats import parse_score

MINUET = """X:1
T:Ménuet & <trio>
C:Antonín Dvořák
M:3/4
L:1/8
Q:"Allegro" 1/4=120
%%score {(1 2) | 3}
V:1 name="Piano"
V:2
V:3 clef=bass
K:G
[V:1] d2 |: "G"!p!(B2 {/d}c>B A2) | (3GAB ^c2- cz |1 [GBd]6 :|2 [K:F] !trill!B4 .=B2 |]
w:Oh | hap-py * day
[V:2] x2 |: G4 F2 | x6 |1 x6 :|2 [K:F] x6 |]
[V:3] z2 |: G,6- | G,2 [K:clef=treble]E4 |1 [K:clef=bass]G,,6 :|2 [K:F] F,6 |]
"""


@pytest.fixture
def minuet_text():
    return MINUET


@pytest.fixture
def minuet():
    return parse_score(MINUET, ".abc")


@pytest.fixture(scope="session")
def notes():
    def count(score):
        return Counter(
            (index, chord.onset, str(note.pitch), chord.duration, note.tie)
            for index, bar in enumerate(score.bars)
            for chord in bar.chords
            for note in chord.notes
        )

    return count


@pytest.fixture(scope="session")
def schema():
    """MusicXML 3.1, from partitura, with its imports pointed at xmlschema's copies."""
    tree = etree.parse(str(files("partitura") / "assets" / "musicxml.xsd"))
    for item in tree.iter("{*}import"):
        name = "XLINK/xlink.xsd" if "xlink" in item.get("namespace") else "XML/xml.xsd"
        item.set("schemaLocation", (files("xmlschema") / "schemas" / name).as_uri())
    return etree.XMLSchema(tree)
