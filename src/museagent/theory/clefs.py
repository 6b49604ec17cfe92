"""Where notes sit on the staff. A position counts lines and spaces up from the bottom line, which is 0."""

from museagent.score import Clef, Pitch

CLEFS = {
    "treble": Clef("G", 2),
    "bass": Clef("F", 4),
    "alto": Clef("C", 3),
    "tenor": Clef("C", 4),
    "mezzo-soprano": Clef("C", 2),
    "soprano": Clef("C", 1),
    "baritone": Clef("F", 3),
}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
TOP_LINE = 8


def pitch_at(clef: Clef, position: int) -> Pitch:
    return Pitch.from_diatonic(clef.middle_line - 4 + position)


def position_of(clef: Clef, pitch: Pitch) -> int:
    return pitch.diatonic - clef.middle_line + 4


def ledger_lines(position: int) -> int:
    return max(-position, position - TOP_LINE, 0) // 2


def position_name(position: int) -> str:
    """Such as `second line`, `first ledger line below the staff` or `space above the staff`."""
    if 0 <= position <= TOP_LINE:
        return f"{ORDINALS[position // 2]} {'space' if position % 2 else 'line'}"
    side = "below" if position < 0 else "above"
    if not (lines := ledger_lines(position)):
        return f"space just {side} the staff"
    line = f"{ORDINALS[lines - 1] if lines <= len(ORDINALS) else f'{lines}th'} ledger line {side} the staff"
    return f"space {side} the {line}" if position % 2 else line
