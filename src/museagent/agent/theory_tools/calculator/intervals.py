"""Calculations with intervals."""

from fractions import Fraction

from museagent.agent.phrasing import counted, listed
from museagent.agent.theory_tools.calculator.givens import Fact, Givens, article, calculation, fact, require
from museagent.agent.theory_tools.calculator.mentioned import Note
from museagent.score import Pitch
from museagent.theory.intervals import Interval, number_name
from museagent.theory.tones import Tone
from museagent.theory.values import mixed_number

_RATIOS = {"P8": "2:1", "P5": "3:2", "P4": "4:3", "M3": "5:4", "m3": "6:5", "M6": "5:3", "m6": "8:5", "M2": "9:8"}
_PLACED = r" (?:is |being )?(?:on|at|in|as|is) (?:the )?(?:{})"
_BY_TENSION = (0, 7, 5, 4, 9, 3, 8, 10, 2, 6, 11, 1)  # semitones, the smoothest first
_OCTAVE = Interval(7, 12)


def given_interval(givens: Givens) -> Interval:
    """From "a major third", "a fifth", "an octave and a minor third" or "two semitones"."""
    octaves = givens.maybe("octaves") or 0
    if (interval := givens.maybe("interval")) is None:
        interval = givens.maybe("tritone")
    if interval is None and (number := givens.take("ordinal", before=r"an? ")) is not None:
        require(number in (4, 5, 8, 11, 12))
        interval = Interval.named("perfect", number)
    size = givens.maybe("size")
    if interval is None:
        require(size is not None and size.denominator == 1 and size < 128)
        interval = Interval.of_semitones(int(size))
        interval = Interval(0, 1) if size == 1 and givens.says("chromatic") else interval
    require(size in (None, interval.semitones))
    return Interval(interval.steps + 7 * octaves, interval.semitones + 12 * octaves)


def goes_down(givens: Givens) -> bool:
    return givens.has("down", "reduce") or (givens.has("lower") and not givens.says(r"(?:lower|bottom) (?:note|pitch)"))


def moved(note: Note, interval: Interval) -> Note:
    pitch = interval.above(note.tone.at(note.octave or 4))
    return Note(Tone.of(pitch), None if note.octave is None else pitch.octave)


def describe(givens: Givens, subject: str, interval: Interval) -> Fact:
    """An interval by name and size, led by whichever was asked for."""
    semitones, tones = interval.semitones, mixed_number(Fraction(interval.semitones, 2))
    names = [str(interval), *["tritone"] * (semitones == 6), *[f"compound {interval.simple}"] * interval.is_compound]
    name = article(interval) + "".join(f" ({article(other)})" for other in names[1:])
    size = f"{semitones} semitone{'s' * (semitones != 1)} (half step{'s' * (semitones != 1)})"
    lead = f"{subject} is {name}" if subject else name
    if givens.has("consonance"):
        word = "dissonant" if interval.consonance == "dissonance" else "consonant"
        aside = ", though it counts as a dissonance above the bass" * (interval.simple.short == "P4")
        text = f"{lead}{', which' * bool(subject)} is {word}: {article(interval.consonance)}{aside}."
        return fact(text, word, interval.consonance, *names)
    if givens.has("cents"):
        return fact(
            f"{lead}{', which' * bool(subject)} is {100 * semitones} cents in equal temperament.", 100 * semitones
        )
    if givens.says("many octaves"):
        return fact(f"{lead}: {counted(semitones // 12, 'whole octave')}.", semitones // 12)
    in_tones = givens.has("wholetones") or givens.says("many tones")
    counts = (
        givens.has("semitones", "count") and not givens.asks_for("interval") and (not subject or givens.has("count"))
    )
    text = f"{lead}{', which' * bool(subject)} spans {f'{tones} whole tones, or ' * in_tones}{size}."
    number = tones if in_tones else semitones
    kind = "compound" if interval.is_compound else "simple"
    givens.drop("class", "simple", "compound")
    others = (f"{semitones} semitones", interval.quality, number_name(interval.number), kind)
    return fact(text, *([number, *names] if counts or not subject else [*names, number]), *others)


@calculation("How many semitones are in a major fifth?")
def impossible_interval(givens: Givens) -> Fact:
    name = givens.one("impossible")
    notes = givens.every("note")
    givens.has("semitones", "invert")
    if len(notes) == 2:
        return describe(givens, f"there is no {name}: {notes[0]} up to {notes[1]}", notes[0].tone.up_to(notes[1].tone))
    rule = "Unisons, fourths, fifths and octaves are perfect; seconds, thirds, sixths and sevenths are major or minor."
    return fact(f"There is no {name}. {rule}", "none")


@calculation("What is the interval from C up to A flat?", "How many semitones are there between E4 and C5?")
def interval_between(givens: Givens) -> Fact:
    stated = givens.maybe("named") if givens.has("interval") else None  # "in C major", which changes no note
    require(stated is None or givens.says(r"in (?:the key of )?[A-G]"))
    upper = givens.take("note", before=r"(?:upper|top|higher) note (?:is |of )?")
    lower = givens.take("note", after=_PLACED.format("lower|bottom|bass|lowest")) if not upper else None
    upper = upper or givens.take("note", after=_PLACED.format("upper|top|higher|highest"))
    if lower or (upper and givens.says(r"(?:on|at|as|is) (?:the )?(?:upper|top)")):
        others = [note for note in dict.fromkeys(givens.every("note")) if note not in (lower, upper)]
        require(len(others) + bool(lower) + bool(upper) == 2 and not givens.has("chord"))
        low, high = lower or others[0], upper or others[0]
        givens.has("bass")
        return describe(givens, f"{low} up to {high}", low.tone.up_to(high.tone))
    notes = givens.mentions("note")
    require(len(notes) + bool(upper) == 2)
    first, second = notes[0].value, upper or notes[1].value
    between = givens.text[notes[0].end : notes[-1].start].lower()
    below = any(word in between for word in ("below", "under", "lower than"))
    falls = (goes_down(givens) and not below) or any(word in between for word in ("above", "over", "higher than"))
    if any(word in between for word in ("and the", "and an", "to the", "to an")):  # "C and the E above it"
        falls = goes_down(givens)
    if first.octave is not None and second.octave is not None:
        interval = Interval.between(first.tone.at(first.octave), second.tone.at(second.octave))
        subject = f"{first} to {second}"
    else:
        interval = second.tone.up_to(first.tone) if falls else first.tone.up_to(second.tone)
        if not interval.steps and (interval.semitones < 0 or (not interval.semitones and givens.has("up", "down"))):
            interval += _OCTAVE
        subject = f"{first} {'down' if falls else 'up'} to {second}"
    if givens.has("enharmonic"):
        same = first.tone.pitch_class == second.tone.pitch_class
        return fact(f"{first} and {second} are {'' if same else 'not '}the same pitch.", same)
    givens.drop("kind", "major", "minor", "perfect", "augmented", "diminished") if givens.says(r"or\b") else None
    if givens.has("invert"):
        return describe(givens, f"{subject} is {article(interval)}; its inversion", interval.inverted)
    require(not givens.asks_for("chord|triad|key|scale|mode|clef|note") and not givens.has("chord"))
    givens.drop("ordinal", interval.number)
    return describe(givens, subject, interval)


@calculation("Which note is a major sixth above E flat?", "Transpose C, E, G down a minor third.")
def note_at_interval(givens: Givens) -> Fact:
    require(not givens.has("frequency", "chord") or givens.has("transpose"))
    notes, interval = givens.every("note"), given_interval(givens)
    require(notes and (len(notes) == 1 or givens.has("transpose") or givens.says(r"(?:put|take|raise|lower|play) ")))
    down = goes_down(givens) or givens.says(
        r"(?:upper|top|higher) note (?:of [\w ]+ )?is (?:an? )?[A-G]|"
        r"(?<!what )(?<!which )is the (?:upper|top|higher) note|"
        r"(?:on|at the) top\b(?! of)"
    )
    down = down and not givens.says(
        r"(?:lower|bottom) note (?:of (?:(?!whose)[\w ])+ )?is (?:an? )?[A-G]|(?:goes|add|write) on top"
    )
    if givens.says(r"(?:above|higher than|below|lower than) (?:what|which)"):
        down = not down
    givens.has("raise", "transpose", "missing", "semitones", "resolve"), givens.drop("class", "compound")
    spelled = not givens.says(r"semitone|half[- ]?step|tritone")
    results = [moved(note, -interval if down else interval) for note in notes]
    size = article(interval) if spelled else counted(interval.semitones, "semitone")
    answer, start = ", ".join(map(str, results)), ", ".join(map(str, notes))
    values = [answer]
    if not spelled and len(results) == 1 and not givens.says("diatonic|chromatic"):
        pitch = results[0].tone.at(results[0].octave or 4)
        others = [
            respelled(pitch, tone, results[0].octave) for tone in results[0].tone.enharmonics() if abs(tone.alter) < 2
        ]
        values = sorted([answer, *map(str, others)], key=lambda name: name.count("♯") + name.count("♭"))
        answer = values[0] + "".join(f" (or {other})" for other in values[1:])
    return fact(f"{size} {'below' if down else 'above'} {start} is {answer}.", *values, ordered=True)


@calculation("Which note is a sixth above E in C major?")
def note_in_key_at_interval(givens: Givens) -> Fact:
    key = givens.key()
    note, number = givens.one("note"), givens.one("ordinal")
    givens.need("up", "down")
    require(givens.says(r"an? \d+\w\w (?:above|below|up|down|higher|lower)") and note.tone in key.scale.tones)
    down = goes_down(givens)
    tone = key.degree((key.tonic.up_to(note.tone).steps + (number - 1) * (-1 if down else 1)) % 7 + 1)
    return fact(f"In {key}, {article(number_name(number))} {'below' if down else 'above'} {note} is {tone}.", tone)


@calculation("What does a major third become when inverted?", "What is the inversion of a sixth?")
def inverted_interval(givens: Givens) -> Fact:
    givens.need("invert")
    if (interval := givens.maybe("interval", "tritone")) is not None:
        return describe(givens, f"the inversion of {article(interval)}", interval.inverted)
    if (number := givens.maybe("ordinal")) is not None:
        require(number < 9 and not givens.has("chord"))
        return fact(
            f"{article(number_name(number))} inverts to {article(number_name(9 - number))}.", number_name(9 - number)
        )
    givens.need("interval")
    pairs = {
        "major": "minor",
        "minor": "major",
        "augmented": "diminished",
        "diminished": "augmented",
        "perfect": "perfect",
    }
    require((quality := givens.one("kind")) in pairs)
    return fact(f"{article(quality)} interval inverts to {article(pairs[quality])} one.", pairs[quality])


@calculation("What does a perfect fifth become when it is made a semitone smaller?")
def altered_interval(givens: Givens) -> Fact:
    quality = givens.take("kind", after=" interval")
    usual = (
        Interval.named(quality, 5 if quality == "perfect" else 3) if quality in ("perfect", "major", "minor") else None
    )
    interval, size = usual or givens.one("interval"), givens.one("size")
    smaller, larger = givens.has("reduce", "smallest"), givens.has("raise", "largest")
    require(smaller != larger and size in (1, 2))
    lower_note = givens.says(r"(?:lower|bottom) note")
    result = Interval(interval.steps, interval.semitones + int(size) * (1 if larger != lower_note else -1))
    if usual:
        return fact(f"{article(quality)} interval changed so becomes {result.quality}.", result.quality)
    return fact(f"{article(interval)} changed so becomes {article(result)}.", result, result.quality)


@calculation("Which interval is enharmonically the same as an augmented second?")
def enharmonic_interval(givens: Givens) -> Fact:
    interval = givens.one("interval", "tritone")
    require(givens.has("enharmonic") or givens.says("same (?:number|size)"))
    givens.has("semitones")
    others = interval.enharmonics()
    if givens.says("tritone"):
        return fact("A tritone is an augmented fourth or a diminished fifth.", interval, others[0])
    if interval.is_compound and not givens.says("enharmonic"):
        return describe(givens, article(interval), interval)
    require(others)
    text = f"{article(interval)} sounds the same as {article(others[0])}: {counted(interval.semitones, 'semitone')}."
    return fact(text, *others, *["tritone"] * (interval.semitones == 6))


@calculation("What is the simple form of a major tenth?", "What is a minor third plus an octave?")
def compound_interval(givens: Givens) -> Fact:
    intervals = givens.every("interval")
    intervals += [_OCTAVE] * (givens.maybe("octaves") or 0)
    reduces = givens.drop("class", "simple") | givens.has("reduce")
    compounds = givens.drop("class", "compound") | givens.has("raise")
    if len(intervals) > 1 and not reduces:
        require(givens.has("equal", "up", "raise") or givens.says(r"stack|add|and an? "))
        require(not givens.has("chord") and not givens.says(r"or\b"))
        return describe(givens, " plus ".join(map(article, intervals)), sum(intervals[1:], intervals[0]))
    require(reduces or compounds)
    if not intervals:
        number = givens.one("ordinal")
        other = number_name(number - 7 if number > 8 else number + 7)
        return fact(f"{article(number_name(number))} and {article(other)} differ by an octave.", other)
    interval = intervals[0]
    if reduces and compounds and givens.says("simple or compound|compound or simple"):
        kind = "compound" if interval.is_compound else "simple"
        return fact(f"{article(interval)} is {kind}: only an interval larger than an octave is compound.", kind)
    result = interval.simple if interval.is_compound else interval + _OCTAVE
    low, high = sorted((interval, result), key=lambda each: each.steps)
    return fact(f"{article(high)} is {article(low)} plus an octave: a compound {low}.", result)


@calculation("What is the frequency ratio of a perfect fifth?")
def interval_ratio(givens: Givens) -> Fact:
    givens.need("ratio")
    givens.has("frequency")
    interval = givens.one("interval")
    require(interval.short in _RATIOS)
    return fact(f"A pure {interval} has the frequency ratio {_RATIOS[interval.short]}.", _RATIOS[interval.short])


@calculation("How many half steps are in an augmented sixth?", "Is a minor seventh consonant or dissonant?")
def interval_size(givens: Givens) -> Fact:
    require(not givens.asks_for("chord|triad|scale|mode|key|note|degree|instrument"))
    if (tritone := givens.maybe("tritone")) is not None:
        givens.need("semitones", "wholetones", "count", "consonance")
        return describe(givens, "", tritone)
    if givens.says(r"in (?:the |1 )?octave") and givens.has("semitones", "wholetones"):
        givens.drop("interval", _OCTAVE), givens.drop("number", 1)
        return describe(givens, "", _OCTAVE)
    if givens.says("many letter"):
        number = givens.maybe("ordinal") or givens.one("interval").number
        return fact(f"{article(number_name(number))} spans {number} letter names, counting both notes.", number)
    require(not givens.has("note") or givens.has("semitones", "wholetones"))
    interval = given_interval(givens)
    require(
        givens.says(r"(?:major|minor|perfect|aug|dim|octave|[PMm]\d|an? \d+th)") or givens.has("semitones", "cents")
    )
    require(
        givens.has("semitones", "wholetones", "count", "consonance", "cents") or givens.says(r"what is an? [\w ]+\W*$")
    )
    return describe(givens, "", interval)


@calculation("Which interval spans seven semitones?")
def interval_of_size(givens: Givens) -> Fact:
    size = givens.one("size")
    require(size.denominator == 1 and size < 37 and (givens.has("interval") or givens.says("called|name")))
    require(not givens.asks_for("chord|triad|scale|mode|key|note|degree|accidental|sign|symbol"))
    quality = givens.maybe("kind")
    usual = Interval.of_semitones(int(size))
    names = [each for each in (usual, *usual.enharmonics()) if quality in (None, each.quality)]
    require(names)
    tritone = ["tritone"] * (size == 6)
    others = listed(map(article, [*tritone, *names[1:2]]), last=" or ")
    text = f"{counted(int(size), 'semitone')} (half steps) make {article(names[0])}" + f", also {others}" * bool(others)
    return fact(f"{text}.", *names, *tritone)


@calculation("Which is larger, an augmented fourth or a perfect fifth?")
def larger_interval(givens: Givens) -> Fact:
    larger, smaller = givens.has("largest"), givens.has("smallest")
    intervals = sorted(givens.every("interval", "tritone"), key=lambda interval: interval.semitones, reverse=larger)
    require(larger != smaller and len(intervals) > 1)
    givens.has("semitones")
    sizes = listed(f"{article(interval)} has {interval.semitones}" for interval in intervals)
    if intervals[0].semitones == intervals[1].semitones:
        return fact(f"They are the same size: in semitones, {sizes}.", "the same")
    return fact(f"The {intervals[0]} is the {'larger' if larger else 'smaller'}: in semitones, {sizes}.", intervals[0])


@calculation("Which is more dissonant, a minor second or a major third?")
def harsher_interval(givens: Givens) -> Fact:
    require(givens.has("consonance") and givens.has("largest", "smallest", "missing"))
    require(len(intervals := givens.every("interval", "tritone")) > 1)
    harshest = givens.says("dissonan") != givens.has("smallest")
    best = (max if harshest else min)(intervals, key=lambda interval: _BY_TENSION.index(interval.semitones % 12))
    return fact(f"The {best} is the most {'dissonant' if harshest else 'consonant'} of them.", best)


def respelled(pitch: Pitch, tone: Tone, octave: int | None) -> Note:
    return Note(tone, None if octave is None else pitch.octave + (pitch.midi - tone.at(pitch.octave).midi) // 12)
