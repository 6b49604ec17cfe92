"""What Verovio's MEI says about the things on its pages, by the ids that both share."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from xml.etree.ElementTree import Element

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_LONG_VALUES = {"long": 16, "breve": 8}


@dataclass(frozen=True, slots=True)
class Event:
    """A note or rest."""

    voice: tuple[str, str]
    staff: str
    chord: str = ""
    onset: Fraction = Fraction(0)
    value: Fraction = Fraction(0)
    dots: int = 0
    scale: Fraction = Fraction(1)
    beam: str = ""
    grace: bool = False

    @property
    def length(self) -> Fraction:
        return Fraction(0) if self.grace else self.value * (2 - Fraction(1, 2**self.dots)) * self.scale


@dataclass(slots=True)
class Facts:
    events: dict[str, Event] = field(default_factory=dict)
    attributes: dict[str, dict[str, str]] = field(default_factory=dict)

    def references(self, key: str, *names: str) -> list[str]:
        attributes = self.attributes.get(key, {})
        return [link.removeprefix("#") for name in names for link in attributes.get(name, "").split()]


def read_facts(mei: Element) -> Facts:
    facts = Facts(attributes={element.attrib[_ID]: element.attrib for element in mei.iter() if _ID in element.attrib})
    for number, measure in enumerate(mei.findall(".//{*}measure")):
        start = Fraction(1000 * number)  # only the order of bars matters
        for staff in measure.findall("{*}staff"):
            for layer in staff.findall("{*}layer"):
                voice = staff.get("n", ""), layer.get("n", "")
                _read(layer, Event(voice, voice[0], onset=start), facts)
    for span in mei.findall(".//{*}beamSpan"):
        members = facts.references(span.attrib[_ID], "plist")
        chords = {facts.events[key].chord if key in facts.events else key for key in members}
        facts.events |= {k: replace(e, beam=span.attrib[_ID]) for k, e in facts.events.items() if e.chord in chords}
    return facts


def _read(parent: Element, outer: Event, facts: Facts) -> Fraction:
    """Record the events inside an element, and return the time at which they end."""
    now = outer.onset
    for element in parent:
        tag, key = element.tag.partition("}")[2], element.get(_ID, "")
        event = replace(outer, onset=now, staff=element.get("staff", outer.staff))
        if tag in ("note", "chord", "rest", "space", "mRest"):
            written = element.get("dur", "1")
            value = Fraction(_LONG_VALUES.get(written) or Fraction(4, int(written)))
            grace = event.grace or "grace" in element.attrib
            event = replace(event, chord=key, value=value, dots=int(element.get("dots", 0)), grace=grace)
            facts.events[key] = event
            for note in element.findall("{*}note"):
                facts.events[note.attrib[_ID]] = replace(event, staff=note.get("staff", event.staff))
            now += event.length
        elif tag == "tuplet":
            scale = Fraction(int(element.get("numbase", 2)), int(element.get("num", 3)))
            now = _read(element, replace(event, scale=event.scale * scale), facts)
        elif tag == "fTrem":
            now = _read(element, replace(event, scale=event.scale / 2), facts)
        else:
            grace = event.grace or tag == "graceGrp"
            now = _read(element, replace(event, beam=key if tag == "beam" else event.beam, grace=grace), facts)
    return now
