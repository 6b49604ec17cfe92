"""Calculations with clefs, the staff and transposition."""

from museagent.agent.phrasing import counted, listed
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.intervals import given_interval, goes_down, moved
from museagent.agent.theory_tools.calculator.mentioned import Named, Note
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.clefs import CLEFS, TOP_LINE, ledger_lines, pitch_at, position_name, position_of
from museagent.theory.intervals import Interval
from museagent.theory.keys import MAX_SIGNATURE, MODE_FIFTHS, Tonality, signature_name
from museagent.theory.tones import Tone
from museagent.theory.transposition import INSTRUMENTS, sounding_interval

_SOUNDS_AS = (
    r"(?:concert|sounding|(?:to|that|must|should|will) sound(?: as| like| in)?|sounds(?: as)?|hears?|produce"
    r"|(?:piano|flute|violin|orchestra) (?:\w+ ){1,2})"
    r"(?: pitch| key| note)?(?: of| is)? ?(?:an? |the (?:note|key of) )?"
)


def _on(position: int) -> str:
    return f"{'in' if position % 2 else 'on'} the {position_name(position)}"


@calculation(
    "In alto clef, which note is in the fourth space?", "Which note is on the first ledger line below the treble staff?"
)
def note_at_position(givens: Givens) -> Fact:
    position, clefs = givens.one("position"), list(dict.fromkeys(givens.every("clef")))
    require(clefs and len(clefs) < 3)
    givens.has("line", "space", "ledger")
    pitch = pitch_at(CLEFS[clefs[0]], position)
    text = f"In the {clefs[0]} clef, the note {_on(position)} is {pitch}{' (middle C)' * (pitch.midi == 60)}."
    if len(clefs) == 1:
        return fact(text, pitch)
    if givens.says(r"read |same (?:line|space|position|place)"):
        there = pitch_at(CLEFS[clefs[1]], position)
        return fact(f"{text} The same place in the {clefs[1]} clef is {there}.", there)
    other = position_of(CLEFS[clefs[1]], pitch)
    return fact(f"{text} In the {clefs[1]} clef it is {_on(other)}.", position_name(other), pitch)


@calculation("Where is middle C in the tenor clef?", "How many ledger lines does C6 need in the treble clef?")
def position_of_note(givens: Givens) -> Fact:
    note, clefs = givens.one("note"), list(dict.fromkeys(givens.every("clef")))
    lines, spaces, ledger = givens.has("line"), givens.has("space"), givens.has("ledger")
    require(len(clefs) == 1 and (givens.has("where") or lines or spaces))
    clef = CLEFS[clefs[0]]
    if note.octave is None:
        places = [place for place in range(TOP_LINE + 1) if pitch_at(clef, place).step == note.tone.step]
        require(places := [place for place in places if lines == spaces or place % 2 == spaces])
    else:
        places = [position_of(clef, note.tone.at(note.octave))]
    text = f"In the {clefs[0]} clef, {note} is {listed(map(_on, places))}."
    if ledger and givens.has("count"):
        count = ledger_lines(places[0])
        return fact(f"{text} It needs {counted(count, 'ledger line')}.", count)
    return fact(text, *map(position_name, places), *(position_name(place).split()[0] for place in places[:1]))


@calculation("Which clef has middle C on the fourth line?")
def clef_of_position(givens: Givens) -> Fact:
    givens.need("clef")
    position, notes = givens.one("position"), givens.every("note")
    require(notes)
    note = notes[-1] if givens.says("C[- ]clef") else notes[0]
    found = [
        name
        for name, clef in CLEFS.items()
        if (pitch := pitch_at(clef, position)).step == note.tone.step and note.octave in (None, pitch.octave)
    ]
    require(found)
    return fact(f"The {found[0]} clef has {note} {_on(position)}.", f"{found[0]} clef")


@calculation("What are the lines of the bass clef?")
def lines_and_spaces(givens: Givens) -> Fact:
    clef, lines, spaces = givens.one("clef"), givens.has("line"), givens.has("space")
    require(givens.says("lines|spaces") and not givens.has("count"))
    places = [place for place in range(TOP_LINE + 1) if lines == spaces or place % 2 == spaces]
    down = givens.says("top to bottom|top down")
    letters = ", ".join(pitch_at(CLEFS[clef], place).step for place in places[:: -1 if down else 1])
    what = "lines and spaces" if lines == spaces else "lines" if lines else "spaces"
    return fact(
        f"From the {'top' if down else 'bottom'}, the {what} of the {clef} clef are {letters}.", letters, ordered=True
    )


@calculation("Which note sounds when D5 is written under 8va?")
def under_octave_sign(givens: Givens) -> Fact:
    require(givens.says(r"(?:8|15)(?:va|vb|ma|mb)\b"))
    note = givens.one("note")
    require(note.octave is not None)
    givens.every("number")
    octaves = (2 if givens.says("15m") else 1) * (-1 if givens.says(r"8vb|15mb|bassa") else 1)
    sounding = note.tone.at(note.octave + octaves)
    return fact(f"Written {note} sounds as {sounding}.", sounding)


def _shifted(things: list[Note | Named], interval: Interval, *, as_keys: bool) -> tuple[str, list[str]]:
    """Notes, keys or chords moved by an interval: in words, and as values."""
    if len(things) == 1 and isinstance(named := things[0], Named) and named.kind in MODE_FIFTHS and as_keys:
        key = Tonality(named.tone + interval, named.kind)
        usual = key.enharmonic if abs(key.fifths) > MAX_SIGNATURE and key.enharmonic else key
        return f"{usual} ({signature_name(usual.fifths)})", [
            str(usual),
            signature_name(usual.fifths),
            str(abs(usual.fifths)),
        ]
    names = []
    for thing in things:
        if isinstance(thing, Note):
            names.append(str(moved(thing, interval)))
        elif thing.kind in QUALITIES:
            names.append(ChordName(thing.tone + interval, thing.kind, thing.bass and thing.bass + interval).symbol)
        else:
            names.append(f"{thing.tone + interval} {thing.kind}")
    return ", ".join(names), [", ".join(names)]


def _said(thing: Note | Named) -> str:
    return str(thing) if isinstance(thing, Note) else f"{thing.tone} {thing.kind}"


@calculation(
    "A clarinet in B flat plays a written D. What note sounds?",
    "In which key is a horn in F written for a piece in concert E flat major?",
    "By what interval does an alto saxophone transpose?",
)
def transposing_instrument(givens: Givens) -> Fact:
    instruments = list(dict.fromkeys(givens.every("instrument")))
    require(instruments and not givens.has("clef", "bass", "largest") and not givens.says("tun(?:ed|ing)|string|range"))
    moving = [each for each in instruments if sounding_interval(*each).semitones] or instruments
    name, key = max(moving, key=lambda each: each[1] is not None)
    require(len({each[0].split()[-1] for each in moving}) == 1)
    require(
        not (givens.says(r"(?:2nd|3rd|\dth|octave|tone) (?:above|below)") and not givens.has("sounding", "written"))
    )
    interval = sounding_interval(name, key)
    givens.has("transpose", "semitones")
    rising = interval if interval.steps >= 0 else -interval
    givens.drop("interval", rising), givens.drop("size", rising.semitones)
    label = f"{name} in {Tone(interval.fifths)}" if interval.fifths else name
    way = "higher" if interval.steps > 0 else "lower"
    rule = f"The {label} sounds {f'{article(rising)} {way} than' if rising.steps else 'as'} written."
    if givens.says(r"^(?:is|are|do|does) .*(?<!non-)transpos(?:e|ing instruments?)\W*$"):
        return fact(rule, bool(interval.semitones))
    concert = givens.take("note", before=_SOUNDS_AS) or givens.take("named", before=_SOUNDS_AS)
    concert = (
        concert
        or givens.take("note", after=r" \(?(?:at |in )?concert")
        or givens.take("named", after=r",? \(?(?:at |in )?concert")
    )
    things = [concert] * bool(concert) + givens.every("note", "named")
    if not things:
        require(givens.has("sounding", "interval", "transpose", "key"))
        if givens.asks_for("key") or givens.says("pitched in"):
            return fact(f"The {name} is usually in {Tone(interval.fifths)}. {rule}", Tone(interval.fifths))
        return fact(rule, f"{rising} {way}", *[rising.semitones] * givens.has("count"))
    asks_written = givens.says(
        r"(?:what|which)(?: \w+){0,3}? written (?:note|pitch|key)|(?:what|which|how)"
        r"[^.?]*\b(?:be written|is written|write|notated|(?:must|should|need to) (?:\S+ ){0,6}(?:play|read|finger))"
    )
    given_written = givens.says(
        r"written (?:note |pitch |key )?(?:of |is |as |in )?(?:an? )?(?:middle )?(?-i:[A-G])"
        r"(?![ac-z])|(?:reads?|plays?|fingers?) (?:an? |the note |in )?(?-i:[A-G])"
    )
    asks_sounding = givens.says(r"(?:what|which|give|name)[^.?]*\b(?:sound|concert|hear)") and not concert
    to_written = bool(concert) or (not asks_sounding and (asks_written or not given_written))
    words, values = _shifted(things, -interval if to_written else interval, as_keys=not givens.has("chord"))
    given = ", ".join(map(_said, things))
    text = f"To sound {given}, write {words}." if to_written else f"Written {given} sounds as {words}."
    return fact(f"{text} {rule}", *values, ordered=True)


@calculation("Which instrument sounds a perfect fifth lower than written?")
def instrument_of_interval(givens: Givens) -> Fact:
    require(givens.says("instrument") and givens.has("sounding", "transpose"))
    interval = given_interval(givens)
    interval = -interval if goes_down(givens) else interval
    require(names := [name for name, own in INSTRUMENTS.items() if own == interval])
    return fact(f"The {listed(names)}.", *names)


@calculation("A piece in G major is transposed up a minor third. What is the new key?")
def transposed_key(givens: Givens) -> Fact:
    givens.need("transpose", "up", "down", "raise", "reduce", "lower")
    givens.has("modulate")
    if (fifths := givens.maybe("signature")) is not None:
        things: list[Note | Named] = [Named(*_tonic(fifths, givens.maybe("kind") or "major"))]
    else:
        things = givens.every("named", "note")
    givens.drop("kind", *(thing.kind for thing in things if isinstance(thing, Named)))
    require(any(isinstance(thing, Named) for thing in things))
    interval, down = given_interval(givens), goes_down(givens)
    shift = -interval if down else interval
    if (
        len(things) > 1
        and isinstance(things[0], Named)
        and all(isinstance(thing, Note) for thing in things[1:])
        and not givens.has("chord")
    ):
        things = things[1:]
    words, values = _shifted(things, shift, as_keys=not givens.has("chord"))
    text = f"{', '.join(map(_said, things))} transposed {'down' if down else 'up'} {article(interval)} is {words}."
    return fact(text, *values, ordered=True)


@calculation(
    "Transpose C, E, G from C major to D major.", "By what interval is a piece moved from F major up to A major?"
)
def transposed_between_keys(givens: Givens) -> Fact:
    givens.need("transpose", "interval")
    before = r"(?:from|\bin|between) (?:the key of )?"
    source = givens.take("named", before=before) or givens.take("note", before=before)
    goal = givens.take("named", before=r"(?:to|and) (?:the key of )?") or givens.take(
        "note", before=r"to (?:the key of )?"
    )
    if not (source and goal) or not (isinstance(source, Named) or isinstance(goal, Named) or givens.has("transpose")):
        raise Unfit
    down = goes_down(givens)
    interval = goal.tone.up_to(source.tone) if down else source.tone.up_to(goal.tone)
    rule = f"From {_said(source)} to {_said(goal)} is {'down' if down else 'up'} {article(interval)}"
    if not (things := givens.every("note", "named")):
        givens.has("semitones")
        return fact(f"{rule} ({counted(interval.semitones, 'semitone')}).", interval, interval.semitones)
    words, values = _shifted(things, -interval if down else interval, as_keys=False)
    return fact(f"{rule}, so that becomes {words}.", *values, ordered=True)


@calculation("Put the chords C Am F G into D major.")
def chords_into_key(givens: Givens) -> Fact:
    require(givens.has("transpose") or givens.says("put|rewrite|change|convert"))
    require(givens.has("chord") or givens.says(r"(?-i:[A-G][#b]?m)\b"))
    into, last = r"\b(?:into|to|in) (?:the key of )?", r"(?: please| for me)?\W*$"
    require(goal := givens.take("named", before=into, after=last) or givens.take("note", before=into, after=last))
    require(
        len(chords := givens.every("note", "named")) > 2
        and len({getattr(each, "kind", "major") for each in (chords[0], goal)}) == 1
    )
    words, values = _shifted(chords, chords[0].tone.up_to(goal.tone), as_keys=False)
    return fact(f"Taking the first chord as the tonic, in {_said(goal)} they are {words}.", *values, ordered=True)


def _tonic(fifths: int, mode: str) -> tuple[Tone, str]:
    require(mode in MODE_FIFTHS)
    return Tonality.of_signature(fifths, mode).tonic, mode
