"""The order in which bars are played."""

from museagent.errors import MuseAgentError
from museagent.score.model import Bar, Score

MAX_UNFOLDED_BARS = 100_000
MAX_UNFOLDED_CHORDS = 2_000_000


def unfold(score: Score, *, repeats: bool = True) -> list[int]:
    """Bar positions in playing order. After a da capo or dal segno, and without `repeats`, the last ending is taken."""
    bars = score.bars
    order: list[int] = []
    index, section, turn = 0, 0, 1
    jump, chords = "", 0
    while index < len(bars):
        bar = bars[index]
        after_endings = index > 0 and bars[index - 1].endings and not bar.endings
        if index != section and (bar.repeat_start or after_endings):
            section, turn = index, 1
        repeating = repeats and not jump
        if bar.endings and (turn if repeating else _last_pass(bars, index)) not in bar.endings:
            index += 1
            continue
        order.append(index)
        chords += len(bar.chords)
        if len(order) > MAX_UNFOLDED_BARS or chords > MAX_UNFOLDED_CHORDS:
            raise MuseAgentError(
                f"the repeats unfold to more than {MAX_UNFOLDED_BARS:,} bars or {MAX_UNFOLDED_CHORDS:,} chords; "
                "look for a wrong number of repeats"
            )
        words = [mark.text for mark in bar.marks if mark.kind == "jump"]
        if repeating and bar.repeat_times and (bar.endings or turn < bar.repeat_times):
            index, turn = section, turn + 1
        elif jump and "Fine" in words:
            break
        elif jump and (coda := _coda_after(bars, index)) is not None:
            index = section = coda
        elif not jump and (jump := next((text for text in words if text.startswith("D.")), "")):
            index = section = _signs(bars, "segno")[0] if jump.startswith("D.S.") and _signs(bars, "segno") else 0
        else:
            index += 1
            if bar.repeat_times and not bar.endings:
                section, turn = index, 1
    return order


def _last_pass(bars: tuple[Bar, ...], index: int) -> int:
    """The highest number among the endings that follow one another from here."""
    last = 0
    while index < len(bars) and bars[index].endings:
        if bars[index].repeat_start and last:
            break
        last = max(last, *bars[index].endings)
        index += 1
    return last


def _signs(bars: tuple[Bar, ...], kind: str) -> list[int]:
    return [index for index, bar in enumerate(bars) if any(mark.kind == kind for mark in bar.marks)]


def _coda_after(bars: tuple[Bar, ...], index: int) -> int | None:
    """Where the coda starts, if this is the bar that leaves for it."""
    if not any(mark.kind == "coda" or (mark.kind, mark.text) == ("jump", "To Coda") for mark in bars[index].marks):
        return None
    return next((coda for coda in reversed(_signs(bars, "coda")) if coda > index), None)
