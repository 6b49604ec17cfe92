"""The facts that are asked for most: how each is told, and which other words come with it."""

from dataclasses import dataclass

_IN_ORDER = (
    r"(?:from )?(?:the )?(?:first|left|start|beginning)(?: note| one)? to (?:the )?(?:last|right|finish|"
    r"end)(?: note| one)?|"
    r"one (?:by|after|at a) \w+|note[- ](?:by|for)[- ]note|"
    r"(?:octave|register)s?(?: numbers?| included)?(?! (?:high|low|up|down))|"
    r"(?:with |includ\w+ |noting |mention\w* |marking |showing )?(?:any |all |the |their |its )?"
    r"(?:dots?|ties?|dotted|tied|accidentals?)(?: notes| values)? (?:and|or) (?:any )?(?:dots?|ties?|dotted|"
    r"tied|octaves?)\b|"
    r"(?:with|includ\w+|and) (?:any |all |the |their |its )?(?:accidentals|dots|ties|sharps (?:and|or) flats)|"
    r"sequence|succession|series|scientific|as in \S+|e\.g\.[^)?]*|such as[^)?]*|like [A-G]\S+"
)
_LEFT_ASIDE = (
    r"(?:leav\w+|sett?\w*|put\w*) (?:\w+ ){{0,2}}(?:{0}) (?:aside|out)|"
    r"(?:{0}) (?:aside|apart|(?:do|does|is|are) not \w+)|"
    r"(?:ignor\w+|disregard\w*|forget\w*|skip\w*|omit\w*|without|never mind|regardless of|not?|leav\w+ (?:out|aside))"
    r" (?:\w+ ){{0,3}}?(?:{0})"
)
_PITCH = r"pitch(?:es)?|(?:note|letter)[- ]names?|letters?"
_LENGTH = r"rhythm\w*|durations?|lengths?|(?:time |note )?values?|how long(?: \w+ (?:lasts?|is|are))?|timing"
_BARS = r"(?:bars?|measures?)"


_BY_THE_CLEF = r"(?:follow\w*|after|beside|next to|by|right of|behind|near) (?:the|each) (?:key signature|clefs?)"
_BY_THE_NOTE = r"(?:follow\w*|after|beside|next to) the (?:little|small|tiny) (?:quarter )?(?:note|crotchet)"
_ON_THE_PAGE = (
    r"(?:at|on|in|across|near) the (?:very )?(?:top|head|upper)(?:[- ](?:right|centre|center|middle))?(?: corner)?|"
    r"above the (?:music|\w+ \w+)"
)


@dataclass(frozen=True, slots=True)
class Subject:
    label: str  # as the network of `sense` calls it
    tool: str
    text: str
    cue: str
    brings: str  # words of the lexicon, or kinds of term
    idle: str = "$^"  # phrases that change nothing
    of_a_bar: bool = False
    unless: str = "$^"  # plain words that ask something else of it


SUBJECTS = (
    Subject(
        "title",
        "title",
        "What is the title?",
        r"(?<!under the )(?<!below the )(?<!beneath the )\b(?:title|headline|heading|header|entitled|titled|(?:large|"
        r"big|bold)\w* (?:type|print|letters|text|font)|"
        r"(?:piece|work|tune|music|composition|song|score|sheet) (?:is )?(?:called|named|known))\b",
        "title lyrics largest appearance",
        _ON_THE_PAGE,
    ),
    Subject(
        "composer",
        "composer",
        "Who is the composer?",
        r"\b(?:who|whose|whom|name|person)\b.*\b(?:wr[io]t\w+|compose[dr]|credit\w*|author\w*|creat\w+|penn\w+|made|byline|"
        r"top right|(?:on|at|to) the right|responsible)\b|\b(?:by|(?:work|music|composition) of) (?:_|whom)|"
        r"^(?:the )?(?:composer|author|byline)\b",
        "composer who",
        rf"{_ON_THE_PAGE}|(?:on|at|to) the right(?:[- ]hand side)?|(?:under|below|beneath) the title",
        unless=r"^who (?!is|was|gets|wrote|composed)\w+ the composer|for\W*$|for,|marks|teacher|pupil",
    ),
    Subject(
        "tempo",
        "tempo",
        "What is the metronome mark?",
        rf"\b(?:bpm|metronome|(?:a|per|each|every|one) minute|equals? sign)\b|\bnumber\b.*\b{_BY_THE_NOTE}",
        "tempo metronome beat seconds count fast after same rhythm",
        rf"{_BY_THE_NOTE}|{_ON_THE_PAGE}|(?:quarter|crotchet)(?:[- ]notes?|s)?",
        unless=r"durations?|length",
    ),
    Subject(
        "repeat",
        "repeats",
        "Which bars are repeated?",
        rf"^(?!.*\b(?:how many|how long|(?<!two )times|order|after|back to)\b)(?=.*\b(?:{_BARS}|where|"
        rf"section|passage|span|"
        rf"part|stretch|portion)\b)"
        r".*(?:\brepeat|:\||\bdotted (?:double )?bar|\bbar ?lines with (?:\w+ )?dots|\b(?:twice|two times|again|"
        r"second time|once more|replay\w*|reprise)\b)",
        "repeat repeated where range section ordinal edge barline part bars long dotted_note count",
        r"twice|two times|(?:a|the) second time|once more|more than once|"
        r"(?:forward|backward|start|end|opening|closing)[- ]repeat|"
        r"dotted (?:double )?bar\w*|with (?:\w+ )?dots|which bar numbers|bracket\w*|"
        r"(?:first|opening) and (?:the )?(?:last|final|closing)",
        unless=(
            r"number of|count\w*|exact\w*|literal\w*|recap\w*|of the opening|"
            r"(?:which|what) (?:bar|measure)(?!.*\b(?:to|and)\b)|"
            r"repeat (?:sign|mark)(?!.* and )"
        ),
    ),
    Subject(
        "bar_count",
        "bar_count",
        "How many bars are there?",
        rf"(?:how many|number of|count\w*|total|tally|add up|sum)(?: \w+){{0,3}} {_BARS}\b(?! ?lines?| \d)|"
        rf"\b{_BARS}[- ](?:count|total)|"
        rf"\b{_BARS}\b.*\bhow many(?: are| do| does| in| altogether|\W*$)|(?:long|length)\b.*\bin {_BARS}|"
        rf"^(?=.*\b{_BARS}\b)(?=.*\bnumber\b).*\b(?:(?:last|final|closing) (?:one|{_BARS})|end|finish)",
        "count long perbar edge where complete",
        rf"counting|(?:only |just )?once(?: each| only)?|(?:from|at|with|as) (?:{_BARS} )?(?:1|one)\b|"
        rf"(?:last|final|closing|first) (?:one|{_BARS})|"
        r"(?:without|not|ignor\w+|disregard\w*|before|no) (?:\w+ ){0,3}?repeat\w*|"
        r"repeats? (?:aside|not \w+)|each system",
        unless=rf"(?:in a|each|per) {_BARS}(?!.*how many)|phrases?|counts",
    ),
    Subject(
        "clef_count",
        "clefs",
        "How many different clefs are there?",
        r"(?:how many|number of|count\w*|total|tally|_)(?: [\w()]+){0,4} clefs?\b(?! chang)|\bclefs?\b.*\bhow many|"
        r"(?:one|single)(?: clef)? or (?:in )?two(?=.*clef)|(?:one|single) clef or (?:in )?two|\bclef count",
        "count clef different where",
        r"counting|(?:only |just )?once(?: each| only)?|(?:one|single)(?: clef)? or (?:in )?two|\(?1 or 2\)?",
    ),
    Subject(
        "clefs",
        "clefs",
        "Which clefs are used?",
        r"\btreble(?: clef)?,? (?:or )?(?:in )?(?:the )?bass(?: clef)?,? or (?:in )?both\b",
        "clef part",
        r"treble|bass|both",
    ),
    Subject(
        "meter",
        "meter",
        "What is the time signature?",
        r"\b(?:time[- ]signature|met(?:er|re)|stacked (?:numbers|numerals|figures|digits))\b|"
        rf"\b(?:numbers|numerals|figures|digits|fraction)\b.*\b{_BY_THE_CLEF}",
        "meter percent emotion composer",
        rf"{_BY_THE_CLEF}|(?:two |pair of )?(?:stacked )?(?:numbers|numerals|figures|digits)|"
        r"(?:upper|top|numerator)\b.*\b(?:lower|bottom|denominator)|(?:two|2) (?:figures|numbers|digits)",
        unless=r"would|should|could|fits?|work out|infer|guess",
    ),
    Subject(
        "signature",
        "key_signature",
        "What is the key signature?",
        rf"\b(?:accidentals|sharps|flats)\b.*\b{_BY_THE_CLEF}|\b{_BY_THE_CLEF}.*\b(?:accidentals|sharps|flats)\b",
        "count",
        rf"{_BY_THE_CLEF}|accidentals|sharps|flats",
    ),
    Subject(
        "key",
        "key",
        "What key is the piece in?",
        r"^(?=.*\b(?:tonic|home|chord I)\b.*\b(?:first|open\w*|begin\w*|start\w*|bar 1)\b|.*\b(?:first|open\w*|"
        r"begin\w*|start\w*|(?:bar|measure) 1)\b.*\b(?:tonic|chord I)\b)"
        r".*\b(?:(?:what|which|name|give|state|identify|determine|find)(?: \w+){0,4} (?:key|tonality|scale)\b(?! sig))",
        "key chord harmony keysignature major minor edge ordinal",
        rf"chord I\b|{_BARS} (?:1|one)\b|(?:first|opening) {_BARS}|tonic|scale",
    ),
    Subject(
        "symbol",
        "markings",
        "What chord symbol is printed?",
        r"^(?!.*\b(?:would|could|should|suggest|propose|supply|deduce|fits?|suits?|best|infer\w*|impl\w+|no|not|"
        r"missing|its notes|the notes)\b)"
        r"(?:(?=.*\b(?:chords?|harmon\w+|guitar\w*|lead.sheet|letters)\b).*\b(?:symbols?|label\w*|annotat\w+|printed|above|"
        r"over|atop|on top))",
        "chord_symbol chord harmony higher part title",
        r"engraver|composer|editor|guitar\w*|lead.sheet|on top|text|letters?",
        of_a_bar=True,
    ),
    Subject(
        "chord",
        "chords",
        "What is the chord?",
        r"\b(?:chord|triad|harmony|harmoni[sz]es?|sonority|strum\w*)\b(?! tones?| notes?)",
        "chord harmony chord_symbol emotion note",
        r"root(?: note)?,? (?:and|plus|with) (?:its |the |chord )?(?:quality|type)|"
        r"major,? (?:or )?minor,? or diminished|"
        r"(?:from|by|on|of|fits?|to|do|given|using|at) (?:all )?(?:the|its|those) (?:notes|pitches)|"
        r"(?:the|its|these) (?:notes|pitches)(?= .*\b(?:form|spell|outline|make|impl|suggest|belong|come|drawn|add))|"
        r"one(?= chord| triad)|(?:no|without(?: an?| any)?) (?:printed )?(?:chord )?(?:symbol|name|"
        r"label)s?(?: (?:are|is) printed)?|"
        r"guitar\w*|strum\w*|under(?:neath)?|arpeggiat\w+|together",
        of_a_bar=True,
        unless=(
            r"(?:which|what|name|list|spell|give|many)(?: \w+){0,2} (?:notes?|pitch(?:es)?)|(?:notes?|pitches) of|"
            r"root|function|role|degree|position|figur\w+|voic\w+|spac\w+|doubl\w+|printed"
        ),
    ),
    Subject(
        "durations",
        "rhythm",
        "What is the rhythm?",
        rf"\b(?:{_LENGTH})\b(?<!how long)(?<! last)(?!.*\b(?:of|is) (?:the )?{_BARS} \d+\W*$)|"
        rf"how long\b.*\b(?:each|every)",
        "rhythm long note pattern clef",
        f"{_LEFT_ASIDE.format(_PITCH)}|{_IN_ORDER}",
        of_a_bar=True,
        unless=rf"{_PITCH}|{_LEFT_ASIDE.format(_LENGTH)}|notes? and|names?|anacrusis|pick-?up|up-?beat",
    ),
    Subject(
        "pitches",
        "notes",
        "What are the notes?",
        r"\b(?:pitches|(?:note|letter)[- ]names|(?:pitch|name|letter)\b.*\b(?:each|every|all)|(?:each|"
        r"every) (?:pitch|note)|(?:its|the|"
        r"which|what) notes)\b",
        "note clef",
        f"{_LEFT_ASIDE.format(_LENGTH)}|{_IN_ORDER}",
        of_a_bar=True,
    ),
)
