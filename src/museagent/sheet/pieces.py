"""Where one piece of a book ends and the next begins."""

import itertools

from museagent.sheet.written import WrittenSystem


def split_pieces(systems: list[WrittenSystem]) -> list[list[WrittenSystem]]:
    pieces = [[systems[0]]]
    for last, system in itertools.pairwise(systems):
        if starts_piece(last, system):
            pieces.append([])
        pieces[-1].append(system)
    return pieces


def starts_piece(last: WrittenSystem, system: WrittenSystem) -> bool:
    """A piece opens with an unannounced meter, after a close. A trio has both, so weaker closes need more signs."""
    if not system.bars[0].meter or last.next_meter:
        return False
    titled = any(caption.height > 2 and 0.3 < caption.centre < 0.7 for caption in system.heading)
    closing = {"final": 2, "repeat_end": 1, "double": 1}.get(last.bars[-1].closes, 0)
    return closing + titled + (system.indented or bool(system.names)) >= 2
