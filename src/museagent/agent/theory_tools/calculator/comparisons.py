"""Calculations that hold two notes, intervals, chords, keys or meters against each other."""

from itertools import combinations

from museagent.agent.phrasing import counted, listed
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, article, calculation, fact, is_scale, require
from museagent.agent.theory_tools.calculator.intervals import describe
from museagent.agent.theory_tools.calculator.mentioned import Named
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.intervals import Interval
from museagent.theory.keys import Tonality, signature_name, signature_tones
from museagent.theory.meters import beats_in_bar, meter_class
from museagent.theory.scales import SCALES, Scale, step_pattern
from museagent.theory.tones import Tone, spell
from museagent.theory.values import value_name

_CHANGES = r"add|new|extra|gain|los[et]|drop|chang|turn|alter|become|not in|but not|convert|mak\w+ .* into"


def _scale(named: Named) -> Scale:
    return Scale(named.tone, "natural minor" if named.kind == "minor" else named.kind)


def _two_keys(givens: Givens) -> tuple[Tonality, Tonality]:
    require(len(named := givens.every("named")) == 2 and {each.kind for each in named} <= {"major", "minor"})
    return Tonality(named[0].tone, named[0].kind), Tonality(named[1].tone, named[1].kind)


@calculation("Are G major and E minor relative keys?")
def related_pair(givens: Givens) -> Fact:
    require(not givens.says(r"(?:relative|parallel|equivalent) (?:\w+ )?(?:of|to)\b") and not givens.has("count"))
    first, second = _two_keys(givens)
    asked = {name: givens.has(name) for name in ("relative", "parallel", "enharmonic")}
    require(sum(asked.values()) == 1)
    givens.drop("kind", "major", "minor")
    name = next(name for name, said in asked.items() if said)
    other = getattr(first, name)
    return fact(f"The {name} key of {first} is {other or 'none that can be written'}.", other == second)


@calculation("Is C to G sharp the same interval as C to A flat?")
def same_interval(givens: Givens) -> Fact:
    require(len(notes := givens.every("note")) == 4 and givens.says(r"(?-i:[A-G])\S*(?: \w+)? (?:up )?to (?-i:[A-G])"))
    by_sound = givens.has("enharmonic", "semitones") | givens.says("size|sound")
    require(givens.has("equal", "enharmonic", "differ"))
    first, second = notes[0].tone.up_to(notes[1].tone), notes[2].tone.up_to(notes[3].tone)
    sizes = "; they sound the same" * (first != second and first.semitones == second.semitones)
    text = f"{notes[0]} to {notes[1]} is {article(first)}, and {notes[2]} to {notes[3]} {article(second)}{sizes}."
    return fact(text, (first.semitones == second.semitones if by_sound else first == second) != givens.has("differ"))


@calculation("What is left of a perfect fifth when a major third is taken away?")
def interval_difference(givens: Givens) -> Fact:
    require(len(intervals := givens.every("interval", "tritone")) == 2)
    require(givens.has("differ") | givens.says(r"away|minus|subtract|how many (?:more|fewer)|how much \w+er"))
    givens.has("missing", "largest", "smallest", "semitones")
    small, large = sorted(intervals, key=lambda interval: interval.semitones)
    if givens.says("away|minus|subtract"):
        return describe(givens, f"{article(large)} less {article(small)}", large + -small)
    gap = large.semitones - small.semitones
    text = f"{article(large)} has {large.semitones} semitones and {article(small)} has {small.semitones}: {gap} apart."
    return fact(text, gap, f"{gap} semitones")


@calculation("What is the difference between Cmaj7 and C7?", "Which notes change from C major to C minor?")
def differing_notes(givens: Givens) -> Fact:
    require(givens.has("differ") | givens.says(_CHANGES))
    named = list(dict.fromkeys(givens.every("named")))
    if len(named) == 1 and givens.says("(?:to (?:get|make)|into) ") and (kind := givens.maybe("kind")):
        named.append(Named(named[0].tone, kind))
    require(len(named) == 2 and not givens.has("interval", "pivot"))
    require(not givens.says(r"cadence|modulat|transpos|how many more"))
    givens.has("transpose", "missing", "raise", "reduce", "circle")
    givens.drop("number", 1)
    as_chords = givens.has("chord") or not all(map(is_scale, named))
    require(all(each.kind in QUALITIES for each in named) if as_chords else all(map(is_scale, named)))
    first, second = (ChordName(each.tone, each.kind) if as_chords else _scale(each) for each in named)
    gone, new = ([tone for tone in a.tones if tone not in b.tones] for a, b in ((first, second), (second, first)))
    text = f"{second} has {spell(new) or 'nothing new'} where {first} has {spell(gone) or 'the same notes'}."
    if givens.has("count"):
        return fact(text, len(new))
    if givens.says(r"(?:which|what)(?: \w+)? (?:sharp|flat)"):
        sign = 1 if givens.says(r"(?:which|what)(?: \w+)? sharp") else -1
        return fact(text, spell(tone for tone in (*new, *gone) if sign * tone.alter > 0) or "none")
    old_first = givens.says(r"but not|not in|distinguish|(?:has to|must|need\w* to) (?:be )?(?:chang|alter|rais|lower)")
    members = [", ".join(first.member(tone) or "" for tone in gone)] if isinstance(first, ChordName) else []
    ways = (spell(gone), spell(new)) if old_first else (spell(new), spell(gone))
    return fact(text, *(way or "none" for way in ways), spell((*gone, *new)), *members)


@calculation("How many more sharps has E major than G major?")
def signature_difference(givens: Givens) -> Fact:
    require(givens.says(r"how many (?:more|fewer|less)") and givens.has("sharp", "flat", "signature"))
    givens.has("missing", "smallest")
    keys = _two_keys(givens)
    gap = abs(abs(keys[0].fifths) - abs(keys[1].fifths))
    return fact(f"{gap}: {listed(f'{key} has {signature_name(key.fifths)}' for key in keys)}.", gap)


@calculation("Which has one sharp, F major or G major?")
def key_among(givens: Givens) -> Fact:
    require(givens.says(r"or\b"))
    fifths, keys = givens.one("signature"), _two_keys(givens)
    require(len(fitting := [key for key in keys if key.fifths == fifths]) == 1)
    return fact(f"{fitting[0]} has {signature_name(fifths)} ({spell(signature_tones(fifths))}).", fitting[0])


@calculation("What is the difference between 3/4 and 6/8?")
def meter_difference(givens: Givens) -> Fact:
    require(len(meters := list(dict.fromkeys(givens.every("meter")))) == 2)
    require(givens.has("differ", "equal", "largest", "smallest", "missing"))
    givens.has("beat"), givens.every("value"), givens.every("class")
    told = (f"{m} is {meter_class(m)}, with {counted(beats_in_bar(m), value_name(m.beat) + ' beat')}" for m in meters)
    same_length = meters[0].length == meters[1].length
    text = f"{'; '.join(told)}. Their bars are {'' if same_length else 'not '}the same length."
    if givens.has("equal") and not givens.has("differ"):
        by_beats = givens.has("beat")
        by_length = givens.says(r"length|long|duration|many|number|amount|total")
        return fact(text, len(set(map(beats_in_bar, meters))) == 1 if by_beats else same_length and by_length)
    require(givens.has("differ"))
    return fact(text, ", ".join(str(beats_in_bar(meter)) for meter in meters), " ".join(map(meter_class, meters)))


@calculation("Does a G7 chord contain a tritone?", "Does the whole-tone scale have any semitones?")
def holds_interval(givens: Givens) -> Fact:
    require(givens.says(r"contain|includ|ha(?:s|ve)\b|there") and not givens.has("count", "where"))
    wanted = givens.maybe("tritone") or (Interval(1, 1) if givens.has("semitones") else None)
    require(wanted and not givens.says(r"between|above|below"))
    givens.drop("size", 1)
    thing = givens.maybe("named") or Named(Tone(0), givens.one("kind"))
    as_chord = thing.kind in QUALITIES and not givens.says("scale|mode")
    require(as_chord or is_scale(thing))
    if as_chord:
        sizes = {a.up_to(b).semitones for a, b in combinations(ChordName(thing.tone, thing.kind).tones, 2)}
    else:
        require(wanted == Interval(1, 1) and _scale(thing).kind in SCALES)
        sizes = set(step_pattern(_scale(thing).kind))
    assert wanted
    there, name = wanted.semitones in sizes, "tritone" if wanted.semitones == 6 else "semitone"
    return fact(f"{article(thing.kind)} {'chord' if as_chord else 'scale'} has {'a' if there else 'no'} {name}.", there)


@calculation("What does the chord symbol G/B mean?")
def slash_chord(givens: Givens) -> Fact:
    named = givens.one("named")
    require(named.bass and named.kind in QUALITIES and givens.says("mean|stand|tell|slash"))
    givens.every("note")
    chord = ChordName(named.tone, named.kind, named.bass)
    text = (
        f"{chord.symbol} is {article(chord.over(chord.root))} chord with {named.bass} in the bass: "
        f"{spell(chord.from_bass)}."
    )
    return fact(
        text, f"{named.tone} chord with {named.bass} in the bass", f"{named.bass} is the bass note", ordered=True
    )
