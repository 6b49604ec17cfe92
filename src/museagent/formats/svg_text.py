"""Making an engraved page fit for a PDF converter, which has the system's fonts but not the page's music font."""

from lxml import etree

_POINTS_PER_MM = 72 / 25.4
_SERIFS = "Times, 'Times New Roman', 'Liberation Serif', 'DejaVu Serif', 'Liberation Sans'"
_MUSIC_CHARACTERS = str.maketrans(
    dict(zip("\ue520\ue521\ue522\ue523\ue524\ue525\ue526", "pmfrszn", strict=True))
    | dict(zip("\ue260\ue261\ue262\uea64\uea65\uea66\ued60\ued61\ued62", "♭♮♯" * 3, strict=True))
    | {
        "\ueca2": "whole",
        "\ueca3": "half",
        "\ueca5": "♩",
        "\ueca7": "♪",
        "\ueca9": "16th",
        "\uecb7": ".",
        "\ue551": "‿",
    }
)


def for_print(svg: str, size_mm: tuple[int, int]) -> str:
    root = etree.fromstring(svg.encode())
    root.set("width", f"{size_mm[0] * _POINTS_PER_MM:.2f}")
    root.set("height", f"{size_mm[1] * _POINTS_PER_MM:.2f}")
    for element in root.iterfind(".//*[@font-family]"):
        if element.get("font-family") == "Leipzig":
            element.text = (element.text or "").translate(_MUSIC_CHARACTERS)
            element.set("font-size", f"{0.55 * float(element.get('font-size', '0').removesuffix('px')):.0f}px")
        element.set("font-family", _SERIFS)
    return etree.tostring(root, encoding="unicode")
