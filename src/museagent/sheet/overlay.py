"""Draws a reading over its page."""

from PIL import Image, ImageDraw, ImageFont

from museagent.score import Bar, Place

_VOICES = ((0, 90, 220), (0, 140, 60), (170, 0, 170), (200, 110, 0))
_SURE, _DOUBTFUL = (0, 130, 130), (220, 0, 0)


def draw_page(page: Image.Image, bars: list[Bar]) -> Image.Image:
    """Numbered bars, shaded and marked "?" if doubtful; each head ringed in its voice's colour, with its pitch."""
    picture = page.point(lambda grey: 110 + grey * 145 // 255).convert("RGB")
    draw = ImageDraw.Draw(picture, "RGBA")

    def box(place: Place) -> list[float]:
        return [share * side for share, side in zip(place.box, picture.size * 2, strict=True)]

    heads = [(c, n, box(n.place)) for bar in bars for c in bar.chords for n in c.notes if n.place]
    space = min((bottom - top for *_, (_, top, _, bottom) in heads), default=picture.width / 120)
    small, large = (ImageFont.load_default(max(size * space, 8)) for size in (0.85, 1.6))
    for bar in bars:
        if bar.place:
            colour, corners = _DOUBTFUL if bar.doubtful else _SURE, box(bar.place)
            draw.rectangle(corners, (*colour, 30 * bar.doubtful), colour, 2)
            draw.text((corners[0] + 4, corners[1]), f"{bar.number}{'?' * bar.doubtful}", colour, large)
    for chord, note, corners in heads:
        colour, pitch = _VOICES[(chord.voice - 1) % len(_VOICES)], note.pitch
        draw.ellipse(corners, outline=colour, width=2)
        name = f"{pitch.step}{'#' * pitch.alter}{'b' * -pitch.alter}{pitch.octave}"
        draw.text((corners[2], (corners[1] + corners[3]) / 2), name, colour, small, "lm")
    return picture
