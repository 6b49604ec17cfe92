"""Numbers a bar's voices, and times its grace notes."""

from dataclasses import dataclass
from statistics import fmean

from museagent.sheet.rhythm import Step
from museagent.sheet.timing import TimedBar
from museagent.sheet.written import Event

VOICES_PER_STAFF = 4  # as notation programs number them: 1 to 4 on a part's first staff, 5 to 8 on its second


@dataclass(frozen=True, slots=True)
class Voiced:
    event: Event
    step: Step
    home: int  # the system's staff that its voice belongs to
    rank: int  # among that staff's voices, from 0


def voice_bar(bar: TimedBar) -> list[Voiced]:
    """In order of time, a grace note before its main note. A rest that fills the bar has a step with no value."""
    chains: dict[int, list[tuple[Event, Step]]] = {}
    graces = []
    for index, (event, step) in enumerate(zip(bar.events, bar.rhythm.steps, strict=True)):
        if step.ticks:
            chains[index] = [*(chains.pop(step.after, []) if step.after is not None else []), (event, step)]
        elif step.value:
            graces.append((event, step))
    every = [*chains.values(), *([(event, Step(0, bar.rhythm.length or 1))] for event in bar.silent)]
    voiced: list[Voiced] = []
    for chain in sorted(every, key=_precedence):
        staves = [event.staff for event, _ in chain]
        home = max(staves, key=staves.count)
        start, end = chain[0][1].onset, chain[-1][1].end
        taken = {v.rank for v in voiced if v.home == home and v.step.onset < end and v.step.end > start}
        rank = min(set(range(len(taken) + 1)) - taken)
        voiced += [Voiced(event, step, home, rank) for event, step in chain]
    for event, step in graces:
        voiced.append(_grace(event, step, [v for v in voiced if v.step.ticks and v.step.value]))
    return sorted(voiced, key=lambda v: (v.step.onset, bool(v.step.ticks), v.event.x))


def _precedence(chain: list[tuple[Event, Step]]) -> tuple[float, float]:
    """Stems up before stems down, and then the higher first."""
    down = fmean({"up": 0, "down": 1}.get(event.stem or "", 0.5) for event, _ in chain)
    return round(2 * down) - 0.1 * (chain[0][1].onset == 0), fmean(event.y for event, _ in chain)


def _grace(event: Event, step: Step, counted: list[Voiced]) -> Voiced:
    near = [v for v in counted if v.event.staff == event.staff] or counted
    following = [v for v in near if v.event.x > event.x and v.event.heads]
    if not near:
        return Voiced(event, step, event.staff, 0)
    main = min(following or near, key=lambda v: abs(v.event.x - event.x) + 0.2 * abs(v.event.y - event.y))
    return Voiced(event, step._replace(onset=main.step.onset if following else main.step.end), main.home, main.rank)
