"""One spelling for what people type in many ways: signs, dashes, contractions, numbers and slips."""

import re
import unicodedata
from collections.abc import Callable, Collection

_SIGNS = str.maketrans(
    {"♯": "#", "♭": "b", "𝄪": "##", "𝄫": "bb", "♮": " natural ", "–": "-", "—": " - ", "−": "-", "‑": "-", "→": " - "}
    | {"’": "'", "‘": "'", "“": '"', "”": '"', "«": '"', "»": '"', "\u2044": "/", "º": "°"}
)
_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = {
    word: 10 * n
    for n, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
_COUNTING = {word: n for n, word in enumerate(_CARDINALS.split())} | _TENS
_ORDERING = {word: n for n, word in enumerate(_ORDINALS.split())} | {f"{w[:-1]}ieth": n for w, n in _TENS.items()}
NUMBER_WORDS = frozenset({*_COUNTING, *_ORDERING, "hundred"})
_NUMBER = re.compile(
    rf"\b(?:(?:a|one) hundred(?: and)? ?)?(?:({'|'.join(_TENS)})[- ])?({'|'.join([*_COUNTING, *_ORDERING])})(s?)\b",
    re.I,
)
_PRONOUN = re.compile(r"\b(?:which|this|that|the|last|next|previous|each|any|every|first|other|\w+est) $", re.I)
_CONTRACTIONS = (
    (re.compile(r"\b(what|where|who|how|there|that|it|which)'?s\b(?<!\bits)", re.I), r"\1 is"),
    (re.compile(r"\b(is|are|does|do|did|was|were|has|have)n'?t\b", re.I), r"\1 not"),
    (re.compile(r"(?<=[A-Za-z]{3})'(?:s|re|ve|d|ll)\b|(?<=\d)'s\b|(?<=\bI)'(?:m|ve|d|ll)\b"), ""),
)


def tidy(text: str) -> str:
    """Plain signs and spaces, without accents or contractions."""
    text = unicodedata.normalize("NFKD", text.translate(_SIGNS))
    text = "".join(char for char in text if unicodedata.category(char) not in ("Mn", "Co"))
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def bare(text: str) -> str:
    """Only its letters and digits, for comparing words that are printed with words that are typed."""
    return "".join(char for char in tidy(text).casefold() if char.isalnum())


def digits(text: str) -> str:
    """ "twenty-one" as 21, and "third" as 3rd. "Which one" keeps its pronoun, and "ten seconds" its unit."""

    def convert(found: re.Match[str]) -> str:
        tens, word, plural = (found[1] or "").lower(), found[2].lower(), found[3]
        if not tens and word == "one" and (plural or _is_pronoun(text[: found.start()], text[found.end() :])):
            return found[0]
        if not tens and word == "second" and plural:
            return found[0]
        number = 100 * ("hundred" in found[0].lower()) + _TENS.get(tens, 0) + (_COUNTING | _ORDERING)[word]
        suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{suffix if word in _ORDERING else ''}{plural}"

    text = _NUMBER.sub(convert, text)
    return re.sub(r"\bnotes (\d+) and (\d+)\b", r"the \1th and \2th notes", text)


def _is_pronoun(before: str, after: str) -> bool:
    """Whether this "one" stands for a noun, as in "which one" and "the minor one"."""
    described = re.search(
        r"\b(?:the|an?) (?!bar |measure |beat |page |line |number |voice |finger |note )\w+ $", before, re.I
    )
    return bool(_PRONOUN.search(before) or (described and re.match(r" *(?:[,.?!:;]|$|is\b|has\b)", after)))


def stem(word: str) -> str:
    """Enough of a lower-case word to join its inflections."""
    word = re.sub(r"(?<=..)ies$", "y", word)
    word = re.sub(r"(?<=..[^su])s$", "", word)
    shorter = re.sub(r"(?<=...)(?:ing|ed)$|(?<=....)ly$", "", word)
    if shorter != word:
        silent_e = re.fullmatch("[^aeiou][aeiou][^aeiouwxy]", shorter)
        word = f"{shorter}e" if silent_e else re.sub(r"([^slf])\1$", r"\1", shorter)
    return re.sub(r"(?<=....)e$", "", word)


def mend(
    text: str, vocabulary: frozenset[str], known: Callable[[str], bool], terms: Callable[[], Collection[str]]
) -> str:
    """Replace each unknown word that is a slip of the fingers away from a word of `vocabulary`.

    Musical `terms` are spelled by ear, and so may be further off: "minum", "dimished".
    """

    def nearest(found: re.Match[str]) -> str:
        word = found[0].lower()
        if known(word) or (found[0][0].isupper() and found.start()):
            return found[0]
        return (
            next((guess for guess in _slips(word) if guess in vocabulary), None) or _by_ear(word, terms()) or found[0]
        )

    return re.sub(r"(?<![\"\w])[A-Za-z]{3,20}\b(?!\")", nearest, text)


def _by_ear(word: str, terms: Collection[str]) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < 5:
        return None
    alike = [term for term in terms if term[0] == word[0]]
    found = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2)
    return found[0] if found else None


def _slips(word: str) -> list[str]:
    """What may have been meant, likeliest first. Short words allow fewer slips, as they have more real neighbours."""
    letters = "eaiourstnlhcmdgpfbkyvwqxzj"
    cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
    guesses = [a + b[1] + b[0] + b[2:] for a, b in [("", word), *cuts] if len(b) > 1]
    guesses += [a + b[1:] for a, b in cuts if b and (len(word) > 5 or a[-1] == b[0])]
    guesses += [a + letter + b for a, b in cuts if len(word) > 4 or b for letter in letters]
    guesses += [a + letter + b[1:] for a, b in cuts if b and len(word) > 5 for letter in letters]
    return guesses
