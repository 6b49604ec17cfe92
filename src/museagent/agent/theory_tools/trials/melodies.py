"""Trials with lines of notes: their shape, their continuation, and their degrees or syllables."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from museagent.agent.theory_tools.calculator.givens import Unfit, article, require
from museagent.agent.theory_tools.calculator.mentioned import Named
from museagent.agent.theory_tools.calculator.mentions import normalised
from museagent.agent.theory_tools.calculator.motifs import letter_moves
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.agent.theory_tools.trials.scales import scale_of
from museagent.theory.intervals import Interval
from museagent.theory.scales import SCALES, SOLFEGE, Scale
from museagent.theory.tones import Tone, spell

_SYLLABLES = {"doh": "do", "ray": "re", "me": "mi", "fah": "fa", "so": "sol", "soh": "sol", "lah": "la", "te": "ti"}
_SYLLABLES |= {"si": "ti"} | {name: name for name in SOLFEGE}
_ANY_SYLLABLE = "|".join(_SYLLABLES)
_ONLY = r"(?:only|entirely|wholly|solely|purely|exclusively|nothing but|all)"


def _sizes(line: Sequence[Tone]) -> set[int]:
    """In semitones, the nearest way."""
    return {abs((b.pitch_class - a.pitch_class + 6) % 12 - 6) for a, b in pairwise(line)}


def _turns(line: Sequence[Tone]) -> str:
    """Such as `ud` for a line that goes up and then down."""
    return re.sub(r"(.)\1+", r"\1", "".join("u" if move > 0 else "d" for move in letter_moves(line) if move))


_SHAPES: dict[str, Callable[[Sequence[Tone]], bool]] = {
    r"palindrom\w+|(?:same|unchanged|identical|own)\b.*\b(?:backwards?|retrograde|reversed?)": lambda t: t == t[::-1],
    rf"{_ONLY} (?:\w+ ){{0,2}}(?:half[- ]steps?|semitones?)|chromatic(?:ally)?": lambda t: _sizes(t) == {1},
    rf"{_ONLY} (?:\w+ ){{0,2}}(?:whole[- ](?:step|tone)s?|tones)": lambda t: _sizes(t) == {2},
    rf"{_ONLY} (?:\w+ )?(?:leaps?|skips?)": lambda t: min(_sizes(t)) > 2,
    rf"{_ONLY} (?:\w+ )?(?:3rds)": lambda t: _sizes(t) <= {3, 4},
    r"(?:ends|finishes|returns)\b.*\b(?:began|begins|start\w+|1st note)|(?:begin|start)s and ends": lambda t: (
        t[0] == t[-1]
    ),
    r"direction (?:\w+ )?once": lambda t: len(_turns(t)) == 2,
    r"leap\b.*\bstep\b.*\b(?:opposite|other|back|contrary)": lambda t: any(
        abs(a) > 1 and abs(b) == 1 and a * b < 0 for a, b in pairwise(letter_moves(t))
    ),
    r"tritone": lambda t: 6 in _sizes(t),
    r"repeated (?:note|pitch)|repeats a (?:note|pitch)": lambda t: 0 in _sizes(t),
    r"(?:inverted|upside-down) arch|valley|bowl|(?:fall|descend)s? (?:and |, )?(?:then )?(?:rise|ascend)s?": (
        lambda t: _turns(t) == "du"
    ),
    r"arch(?:ed)?|(?:rise|ascend)s? (?:and |, )?(?:then )?(?:fall|descend)s?": lambda t: _turns(t) == "ud",
    r"descend\w*|falls|falling": lambda t: _turns(t) == "d",
    r"ascend\w*|rises|rising": lambda t: _turns(t) == "u",
}


def _line(quiz: Quiz) -> list[Tone]:
    return [m.value.tone for m in quiz.named("note") if not quiz.before(m, "key of |in ")]


def _key(quiz: Quiz) -> Scale:
    keys = [m.value for m in quiz.named("named", "note") if m.kind == "named" or quiz.before(m, "key of |in ")]
    return scale_of(keys[0] if keys else Named(Tone(0), "major"))


def _moved(line: Sequence[Tone], steps: int) -> list[str]:
    return ["ABCDEFG"[("ABCDEFG".index(tone.step) + steps) % 7] for tone in line]


def _syllables(text: str) -> list[int]:
    words = re.findall(r"[a-z]+", text.lower())
    return [SOLFEGE.index(_SYLLABLES[word]) + 1 for word in words if word in _SYLLABLES]


@trial
def shape_of_line(quiz: Quiz) -> Pick:
    lines = quiz.lines()
    require(min(map(len, lines)) > 2 and not quiz.every("note", "named"))
    holds = next((test for words, test in _SHAPES.items() if quiz.says(words)), None)
    if holds is None:
        raise Unfit
    return quiz.pick([holds(line) for line in lines], "of these lines, that is so only of {}.", denied=quiz.denies)


@trial
def sequence_continued(quiz: Quiz) -> Pick:
    quiz.need(r"sequence|next|continu\w+")
    lines, given = quiz.lines(), _line(quiz)
    require((size := len(lines[0])) > 1 and len(given) >= 2 * size and len(given) % size == 0)
    step = letter_moves([given[0], given[size]])[0]
    require(_moved(given[:-size], step) == _moved(given[size:], 0))
    return _in_key(quiz, _moved(given[-size:], step), "the sequence goes on with {}.")


@trial
def moved_in_key(quiz: Quiz) -> Pick:
    way = quiz.need(
        r"(up|down) (?:by )?(?:a|1) (?:scale )?(step|degree|[23][nr]d)|(?:a|1) (step|[23][nr]d) (higher|lower)"
    )
    require(len(given := _line(quiz)) > 2)
    steps = (2 if "3rd" in way[0] else 1) * (-1 if re.search("down|lower", way[0]) else 1)
    return _in_key(quiz, _moved(given, steps), "within the key, that gives {}.")


def _in_key(quiz: Quiz, letters: list[str], text: str) -> Pick:
    fitting = [[tone.step for tone in line] == letters for line in quiz.lines()]
    if sum(fitting) > 1:
        require(not quiz.says("real|exact(?:ly)?|chromatic"))
        tones = {*_key(quiz).tones}
        fitting = [fits and set(line) <= tones for fits, line in zip(fitting, quiz.lines(), strict=True)]
    return quiz.pick(fitting, text)


@trial
def sung_as(quiz: Quiz) -> Pick:
    """Notes or a degree, as syllables or as the numbers of their degrees."""
    offered = [_syllables(option) for option in quiz.options]
    if not all(len(each) == len(re.findall(r"\w+", o)) > 0 for each, o in zip(offered, quiz.options, strict=True)):
        quiz.need("degrees")
        require(all(re.fullmatch(r"[1-7](?:[-–, ]+[1-7])+", option) for option in quiz.options))
        offered = [[int(digit) for digit in re.findall(r"\d", option)] for option in quiz.options]
    require(not quiz.says("minor|after|before|above|below|between"))
    if line := _line(quiz):
        tonic = Tone(0) if quiz.says("fixed") else _key(quiz).tonic
        degrees = [tonic.up_to(tone).steps + 1 for tone in line]
    else:
        degrees = [quiz.one("degree")[0]]
    return quiz.pick([each == degrees for each in offered], "counting from the tonic, that is {}.")


@trial
def syllables_apart(quiz: Quiz) -> Pick:
    found = quiz.need(rf"(?:from|between) ({_ANY_SYLLABLE}) (up to|down to|to|and) ({_ANY_SYLLABLE})")
    first, last = (SCALES["major"][degree - 1] for degree in _syllables(f"{found[1]} {found[3]}"))
    interval = Interval.of_fifths((last.fifths - first.fifths) * (-1 if "down" in found[2] else 1))
    return quiz.pick([each == interval for each in quiz.intervals()], f"that is {article(interval)}.")


@trial
def measured_in_line(quiz: Quiz) -> Pick:
    notes = quiz.every("note")
    if not notes:
        quiz.need(
            r"(?:which|what) (?:of these |of the following )?(?:notes?|pitch(?:es)?) (?:is|sounds) (?:the )?\w+est"
        )
        require(all(note.octave is not None for note in quiz.singles("note")))
        require(re.search(r"est(?: in pitch| of these)?\W*$", quiz.text))
        return quiz.extreme([note.tone.at(note.octave).midi for note in quiz.singles("note")])
    require(len(notes) > 2 and all(note.octave is not None for note in notes))
    pitches = [note.tone.at(note.octave) for note in notes]
    if quiz.offers("note"):
        word = quiz.need("highest|climax|peak|lowest")[0]
        pitch = (min if word == "lowest" else max)(pitches, key=lambda each: each.midi)
        return quiz.pick([note == (Tone.of(pitch), pitch.octave) for note in quiz.singles("note")], f"that is {pitch}.")
    found = quiz.need(r"(1st|opening|last|final|closing) (?:interval|leap|move)")
    interval = Interval.between(*(pitches[:2] if found[1] in ("1st", "opening") else pitches[-2:]))
    return quiz.pick([each == interval for each in quiz.intervals()], f"that is {article(interval)}.")


@trial
def note_of_transposed_line(quiz: Quiz) -> Pick:
    end = quiz.need(r"(1st|last|final) note|(start|begin|end)s? on")
    require(len(line := _line(quiz)) > 2)
    tone, interval = line[0 if end[0][0] in "1sb" else -1], quiz.one("interval")
    tone = tone - interval if quiz.says("down|lower|below") else tone + interval
    return quiz.pick([root == tone for root in quiz.roots()], f"that note becomes {tone}.")


@trial
def moves_mirrored(quiz: Quiz) -> Pick:
    def moves(text: str) -> list[tuple[bool, str]]:
        way = r"(?:(ris|up|ascend|climb)|fall|down|descend|drop)\w*"
        found = re.findall(
            rf"\b{way} (?:by )?(?:an? )?((?:major |minor |perfect )?(?:\d\w\w|step|octave))", text.lower()
        )
        return [(bool(rises), size) for rises, size in found]

    quiz.need(r"mirror\w*|inver\w+|upside")
    require((given := moves(quiz.text)) and not quiz.says("retrograde"))
    mirrored = [(not rises, size) for rises, size in given]
    passes = [moves(normalised(option)) == mirrored for option in quiz.options]
    return quiz.pick(passes, "melodic inversion keeps each interval and turns its direction: {}.")


@trial
def counted_in_line(quiz: Quiz) -> Pick:
    require(len(line := _line(quiz)) > 3)
    asked = quiz.need(r"how many (?:(steps)|(leaps|skips)|(different|distinct)|.*\bdirection)")
    moves = [abs(move) for move in letter_moves(line)]
    counts = (moves.count(1), sum(move > 1 for move in moves), len(set(line)))
    number = counts[asked.lastindex - 1] if asked.lastindex else len(_turns(line)) - 1
    return quiz.count(number, f"in {spell(line)}, that is {number}.")


@trial
def ranges_compared(quiz: Quiz) -> Pick:
    leap = quiz.need(r"\w+est (?:range|compass|span|ambitus|(leap))")[1]
    require(all(len(line) > 1 and all(note.octave is not None for note in line) for line in quiz.lists("note")))
    lines = [[note.tone.at(note.octave).midi for note in line] for line in quiz.lists("note")]
    return quiz.extreme([max(abs(a - b) for a, b in pairwise(t)) if leap else max(t) - min(t) for t in lines])


@trial
def syllables_as_notes(quiz: Quiz) -> Pick:
    degrees = _syllables(quiz.need(rf"(?:{_ANY_SYLLABLE})(?:[-–, ]+(?:and )?(?:{_ANY_SYLLABLE})\b){{2,}}")[0])
    require((scale := _key(quiz)).kind == "major")
    tones = [scale.tones[degree - 1] for degree in degrees]
    return quiz.pick([line == tones for line in quiz.lines()], f"in {scale}, that is {spell(tones)}.")
