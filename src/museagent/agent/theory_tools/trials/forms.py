"""Trials with form: letter schemes, lengths in bars, the blues, and the keys of a sonata or fugue."""

import re

from museagent.agent.theory_tools.calculator.givens import Unfit, require
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, trial
from museagent.theory.keys import Tonality
from museagent.theory.tones import Tone

_SCHEME = r"(?<![\w-])(A(?:[-– ]?[A-E]['′]?){2,})(?![\w#])"
_BLUES = (0, 0, 0, 0, -1, -1, 0, 0, 1, -1, 0, 0)  # the root of each bar, in fifths from the tonic
_BARS = r"[- ](?:bar|measure)s?"


def _scheme(quiz: Quiz) -> str:
    found = re.search(_SCHEME, quiz.text)
    letters = re.sub("[^A-E]", "", found[1]) if found else ""
    require(letters and "ABCDE".startswith("".join(dict.fromkeys(letters))))
    require(not quiz.says("notes?|melody|pitch(?:es)?"))
    return letters


def _lengths(quiz: Quiz) -> list[int]:
    return [int(n) for n in re.findall(rf"(?<![\w/])(\d{{1,3}})(?={_BARS}\b)", quiz.text)]


@trial
def sections_counted(quiz: Quiz) -> Pick:
    letters = _scheme(quiz)
    asked = quiz.need("how (?:many|often)(.*)")[1]
    require(not re.match(_BARS, asked))
    letter = re.search(r"\b([A-E])\b(?![-–])", re.sub(_SCHEME, "", asked))
    if re.search("different|distinct", asked):
        number = len(set(letters)) - ("episode" in asked or "contrast" in asked)
    elif re.search("episode|couplet|contrast", asked):
        number = len(letters) - letters.count("A")
    elif letter or re.search("refrain|theme|opening", asked):
        number = letters.count(letter[1] if letter else "A") - bool(re.search("return|c[oa]mes? back|recur", asked))
    else:
        require(re.match(" (?:sections|parts)", asked))
        number = len(letters)
    return quiz.count(number, f"counted in {letters}, that is {number}.")


@trial
def bars_of_scheme(quiz: Quiz) -> Pick:
    letters, lengths = _scheme(quiz), _lengths(quiz)
    rest = re.sub(_SCHEME, "", quiz.text)
    own = {name: int(n) for name, n in re.findall(r"\b([A-E])(?: section)? (?:of|is|has|lasts) (\d{1,3})\b", rest)}
    own |= {name: int(n) for n, name in re.findall(rf"\b(\d{{1,3}}){_BARS} ([A-E])\b", rest)}
    if not own.keys() >= set(letters):
        require(lengths and not own)
        shared = len(lengths) == 1 and not quiz.says(rf"each|sections of|\d+{_BARS} (?:section|phrase)s")
        require(not shared or lengths[0] % len(letters) == 0)
        own = dict.fromkeys(letters, lengths[0] // len(letters) if shared else min(lengths))
    sizes = [own[letter] for letter in letters]
    if quiz.says("(?:which|what) (?:bar|measure)|where"):
        found = re.search(
            r"(?:(last|final|\d)\w* )?\b([A-E]|bridge)\b(?: section)? (?:begin|start|end|ret|enter)", rest
        )
        if found is None:
            raise Unfit
        places = [n for n, letter in enumerate(letters) if letter == found[2][0].upper()]
        nth = int(found[1]) if (found[1] or "").isdigit() else len(places) if found[1] else 1 + found[0].endswith("ret")
        require(0 < nth <= len(places))
        place = places[nth - 1]
        bar = sum(sizes[:place]) + (sizes[place] if found[0].endswith("end") else 1)
        return quiz.count(bar, f"in {letters}, that is bar {bar}.")
    quiz.need("how (?:long|many (?:bars|measures))")
    require(not quiz.says("bridge|repeat\\w*|is each|does each"))
    return quiz.count(sum(sizes), f"{letters} takes {' + '.join(map(str, sizes))} = {sum(sizes)} bars.")


@trial
def bars_multiplied(quiz: Quiz) -> Pick:
    quiz.need("how (?:many (?:bars|measures)|long)")
    require(not quiz.every("meter", "value") and (lengths := _lengths(quiz)))
    times = quiz.find(
        r"(\d+) (?:\w+ |\d+-\w+ )?(?:times|choruses|statements|verses|phrases|halves|sections|variations)"
    )
    if quiz.says("da capo|D\\.C\\.") and quiz.says("trio"):
        require(quiz.says("(?:without|no|ignoring) (?:any |the )?repeats"))
        trio = quiz.need(rf"trio (?:of|has|is) (\d+)|(\d+){_BARS} trio")
        total = 2 * lengths[0] + int(trio[1] or trio[2])
    else:
        repeated = quiz.says(
            "(?:both|each|all)\\b.* repeat\\w*|repeated (?:halves|sections)|repeats (?:taken|observed)"
        )
        require((times and len(lengths) == 1) or (repeated and len(lengths) == 2))
        count = int(times[1]) + (quiz.says("theme") and times[0].endswith("variations")) if times else 1
        total = (count * lengths[0] if len(lengths) == 1 else sum(lengths)) * (1 + repeated)
    return quiz.count(total, f"that makes {total} bars.")


@trial
def entry_of_round(quiz: Quiz) -> Pick:
    quiz.need("round|canon")
    found = quiz.need(r"(?:does|will) the (?:(\d)\w\w|last|final) (?:voice|part|singer|group)")
    voice = int(found[1] or quiz.need(r"(\d)[- ](?:voice|part)s?")[1])
    require(len(lengths := _lengths(quiz)) == 1 and quiz.says("(?:which|what) (?:bar|measure)|where"))
    return quiz.count(1 + (voice - 1) * lengths[0], f"voice {voice} enters in bar {1 + (voice - 1) * lengths[0]}.")


@trial
def blues_chords(quiz: Quiz) -> Pick:
    quiz.need("blues")
    require(quiz.says("chords?|harmony") and not quiz.says("scale|quick|jazz|turnaround"))
    tonic = quiz.one("note", "named").tone
    offered = [[each.tone for each in option] for option in quiz.lists("note", "named")]
    if all(len(each) == 3 for each in offered):
        roots = {Tone(tonic.fifths + step) for step in _BLUES}
        return quiz.pick([set(each) == roots for each in offered], f"a blues in {tonic} uses I, IV and V: {{}}.")
    found = quiz.need(r"(?:bar|measure)s? (\d+)|(\d+)\w\w (?:bar|measure)|open\w*|begin\w*|start\w*|1st")
    require(0 < (bar := int(found[1] or found[2] or 1)) <= len(_BLUES))
    root = Tone(tonic.fifths + _BLUES[bar - 1])
    return quiz.pick([each == [root] for each in offered], f"bar {bar} of a basic blues in {tonic} is on {root}.")


@trial
def key_of_section(quiz: Quiz) -> Pick:
    home = quiz.one("named", "note")
    minor = getattr(home, "kind", "") == "minor"
    if quiz.says("fug\\w+|subject") and quiz.says("answer(?:ed)?"):
        require(not quiz.says("tonal"))
        tone = Tone(home.tone.fifths + 1)
        return quiz.pick([root == tone for root in quiz.roots()], "the answer is a fifth above the subject: {}.")
    key = Tonality(home.tone, "minor" if minor else "major")
    if not quiz.says("recapitulation"):
        quiz.need(r"(?:2nd|secondary) (?:subject|theme|group)|exposition|binary\b.*\b(?:1st|A) (?:half|section|part)")
        require(not quiz.says("(?:1st|main) (?:subject|theme)|begins?|opens?|starts?"))
        key = key.relative if minor else key.shifted(1)
    return quiz.pick([each[:2] == (key.tonic, key.mode) for each in quiz.singles("named")], f"that is usually {key}.")


@trial
def sections_of_variations(quiz: Quiz) -> Pick:
    quiz.need("how many (?:sections|parts)")
    number = int(quiz.need(r"theme (?:and|with|followed by) (\d+) variations")[1]) + 1
    return quiz.count(number, f"with the theme, that makes {number}.")
