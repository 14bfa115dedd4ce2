"""The product's mark, and the opening page's picture of what it finds. Drawn here, so that nothing is fetched."""

from typing import NamedTuple

from personfit.charts.theme import BLUE, LOOKS

# An answer sheet in small: a row that follows the questions, over a straight line.
_SHAPES = (
    '<rect width="32" height="32" rx="7" fill="#1B6BA8"/>'
    '<g fill="none" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round">'
    '<path d="M6.5 15l5-7.5 5 8 4.5-6.5 4.5 2.5" stroke="#fff"/><path d="M6.5 24h19" stroke="#FFB066"/></g>'
)
MARK = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">{_SHAPES}</svg>'
LOGO = (
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 150 32">{_SHAPES}'
    f'<text x="40" y="23.5" font-family="system-ui, sans-serif" font-size="21" font-weight="700" fill="{BLUE}">'
    "personfit</text></svg>"
)


class Sheet(NamedTuple):
    title: str
    verdict: str
    says: str
    answers: tuple[int, ...]


N_OPTIONS = 5
CELL = 20
EXPECTED = (4, 4, 2, 5, 4, 1, 4, 2, 4, 5, 2, 4)
SHEETS = (
    Sheet("Attentive", "typical", "Follows what each question asks.", (4, 5, 2, 5, 4, 1, 3, 2, 4, 5, 1, 4)),
    Sheet("Straight line", "aberrant", "Agrees with opposites alike.", (4,) * len(EXPECTED)),
    Sheet("Random", "aberrant", "Lands anywhere.", (1, 5, 4, 2, 3, 5, 1, 4, 2, 3, 5, 1)),
)


def opening_picture() -> str:
    """HTML of three made-up answer sheets, in the manner of a person's card."""
    return f'<div class="sheets">{"".join(map(_figure, SHEETS))}</div>'


def _figure(sheet: Sheet) -> str:
    colour = LOOKS[sheet.verdict].colour
    expected = [
        f'<rect x="{at * CELL}" y="{_top_of(option)}" width="{CELL}" height="{CELL}" fill="{BLUE}" '
        f'opacity="{0.55 / 3 ** abs(option - likeliest):.3f}"/>'
        for at, likeliest in enumerate(EXPECTED)
        for option in range(1, N_OPTIONS + 1)
    ]
    centres = [(at * CELL + CELL // 2, _top_of(answer) + CELL // 2) for at, answer in enumerate(sheet.answers)]
    path = f'<polyline points="{" ".join(f"{x},{y}" for x, y in centres)}" fill="none" stroke="{colour}"/>'
    dots = [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in centres]
    box = f"0 0 {len(EXPECTED) * CELL} {N_OPTIONS * CELL}"
    return (
        f'<figure><svg viewBox="{box}" role="img" aria-label="{sheet.title} answers over the expected ones">'
        f"{''.join([*expected, path, *dots])}</svg>"
        f"<figcaption><b>{sheet.title}.</b> {sheet.says}</figcaption></figure>"
    )


def _top_of(option: int) -> int:
    return (N_OPTIONS - option) * CELL
