"""The words in which playing is judged, as regular expressions."""

import re

OMITTED = (
    r"miss(?:es|ed|ing)?|omi[st]\w*|skip\w*|drop\w*|(?:left|leaves?|leaving) (?:\w+ ){0,6}out|silent|holes?|fewer|"
    r"forg[eo]t\w*|overlook\w*|swallow\w*"
)
MISPITCHED = r"wrong\w*|false|sour|other than|instead|in place of|substitut\w+|replac\w+|differ\w*"
UNSTEADY = (
    r"shift\w*|lurch\w*|erratic\w*|shak[iy]\w*|jerk\w*|lump\w*|limp\w*|lopsided|ragged|bumpy|wander\w*|sway\w*|swings?|"
    r"ebbs?|surg\w+|rubato|push\w* and pull\w*|elastic|fits and starts|all over the \w+|varia(?:nce|bility)(?! with)|"
    r"budg\w+|breaks? down|"
    r"jitter\w*|hiccups?|see-?saw\w*|halting\w*|stutter\w*|spasmodic\w*|fitful\w*"
)
FAULT = (
    rf"{OMITTED}|{MISPITCHED}|{UNSTEADY}|"
    r"mistak\w+|errors?|erroneous\w*|err(?:s|ed)?|slips?|slipped|faults?|faulty|flaws?|flawed|blemish\w*|"
    r"blunder\w*|lapses?|problems?|trouble|marred|mars|spoil\w*|compromis\w+|suffer\w*|poor\w*|bad(?:ly)?|fluff\w*|"
    r"flub\w*|fumbl\w+|botch\w*|mess\w* up|cl[ua]n[kg]ers?|clams?|bum|dud|stray\w*|astray|amiss|awry|foreign|"
    r"mis-?(?:play|read|hit|str[iu]|pitch|match|key|finger|judg|plac)\w*|off|out of (?:time|tune|place|step|line)|"
    r"(?:in|im|un|ir|dis)(?:correct|accura|exact|precis|perfect|faithful|complet|played|heard|struck|sounded|audible|"
    r"written|stead|stab|even|equal|regular|consisten|constant|settled|agree|reliabl|controlled|intended)\w*|"
    r"deviat\w+|depart\w*|diverg\w+|discrepan\w+|contradict\w*|conflict\w*|at odds|at variance|"
    r"rather than|swap\w*|alter(?:s|ed|ations?)?|another|gaps?(?! between)|"
    r"neglect\w*|ignor(?:es|ed)|vanish\w*|disappear\w*|part(?:ly|ial\w*)|"
    r"only (?:some|part|most)|all but|except|pass(?:es|ed)? over|(?:comes? up|is)(?: a \w+)? short|"
    r"more notes\b.*\bthan|fluctuat\w+|waver\w*|wobbl\w+|var(?:y|ies|ied|ying|iable|iations?)|chang\w+|drift\w*|"
    r"next to|neighbou?ring|adjacent|correct(?:ing|ion)|to correct|too (?:high|low)|stumbl\w+|up and down|"
    r"pull\w* (?:\w+ ){0,2}(?:around|about)|falter\w*|stretch(?:es|ed|ing)|distort\w*|disrupt\w*|disturb\w*|"
    r"(?:some|one|certain)\b.{0,40}\bthan (?:the )?others?"
)
STANDARD = (
    r"mark\w*|written|printed|scores?|indicat\w+|prescri\w+|requir\w+|specifi\w+|stated|notated|intended|target|"
    r"supposed|meant|want\w*|demand\w*|instruct\w+|direct(?:ed|s|ions?)|requested|nominal|"
    r"metronome|composer|should|ought|ask\w*|calls? for|called for|expected|reference|given|proper|correct|right|page"
)
NOTES = (
    r"notes?|fingers?|clunkers?|whatever|part of(?=.* out\b)|notehead\w*|pitch\w*|keys?|tones?|intonation|nothing|"
    r"anything|something|everything|material|text"
)


def has_word(words: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", text))
