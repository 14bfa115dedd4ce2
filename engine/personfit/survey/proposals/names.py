"""What a column's name says about it."""

import re
from collections import Counter
from collections.abc import Sequence

from personfit.survey.column import Column, shared_start, words_of
from personfit.survey.platforms import OCCASION, all_platforms, is_named

GROUP = r"country|cntry|cnt|idcntry|panel|mode|platform|wave|group|sample|site|(user ?)?language|pais|pays|land"
CLUSTER = r"(school|sch|class|cluster|psu) ?(id)?|idschool|cntschid"
DESIGN = rf"{GROUP}|{CLUSTER}|{OCCASION}|condition|treatment|arm|version|form|booklet|block|careless|label"
DEMOGRAPHIC = (
    r"(.* )?(age|sex|gender|race|ethnic\w*|education|income|marital|religion|demograph\w*|orientation|"
    r"edad|sexo|alter|geschlecht|leeftijd)( .*)?"
)
GENERIC_STEM = r"|[a-z]|q|qn|qid|var|col|item|question|frage|vraag|pregunta|pergunta"
REVERSED_NAME = r"(?<=\d)[ _.]?(r|rev|reversed|recoded|rc)$|[_.](r|rev|reversed|recoded)$"
FEWEST_ITEMS = 3


def is_paradata(column: Column) -> bool:
    """Whether it is named as some platform's bookkeeping is."""
    return "___" in column.name or any(is_called(column, platform.bookkeeping) for platform in all_platforms())


def is_demographic(column: Column) -> bool:
    """Whether a column is called as a demographic question is."""
    return is_called(column, DEMOGRAPHIC)


def is_called(column: Column, pattern: str) -> bool:
    """Long names are question texts, in which a word such as "age" proves nothing."""
    name = column.name.split(". ")[0]
    return len(name) < 45 and words_of(name).count(" ") < 5 and is_named(name, pattern)


def is_generic(stem: str) -> bool:
    """Whether a stem is too general to name a scale."""
    return re.fullmatch(GENERIC_STEM, stem, re.I) is not None


def stems_of(columns: Sequence[Column]) -> list[str]:
    """Each name without its item number, or question without its row. A slip in capitals makes no other stem."""
    stems = list(map(_stem_of, columns))
    sizes = Counter(stems)
    usual = {stem.casefold(): stem for stem, _ in reversed(sizes.most_common())}
    return [stem if sizes[stem] >= FEWEST_ITEMS else usual[stem.casefold()] for stem in stems]


def _stem_of(column: Column) -> str:
    name = re.sub(REVERSED_NAME, "", column.name, flags=re.I)
    if grid := re.match(r"(\w+)\[\w+\]|(.+) \[.*\]$|(\d+(?:\. |、|\) ))", name, re.S):
        return next(filter(None, grid.groups())).strip()
    if column.text.endswith(row := f" - {' '.join(column.name.split())}"):
        return column.text.removesuffix(row)
    if numbered := re.fullmatch(r"(.*\d)[a-z]|(.*?)[ _.]?\d+(?:\.\d)??", name, re.I):
        return re.sub(r"(?:(?<=\d)|(?<=\w)[ _.])(?:q|item)$", "", numbered[1] or numbered[2], flags=re.I)
    return re.sub(r"\d+", "#", name) if re.search(r"\d", name) else re.sub(r"(?<=\w\w)_[a-z]$", "", name, flags=re.I)


def scale_names(stem: str, columns: Sequence[Column]) -> list[str]:
    """What a scale of these columns could be called, the best first."""
    shared = shared_start(column.name for column in columns).rstrip("_ .0123456789")
    first = columns[0].name
    last = columns[-1].name
    names = [re.sub(r"^(\d+)\W?$", r"Question \1", stem), shared if len(shared) > 3 and not is_generic(shared) else ""]
    return list(filter(None, map(_short, [*names, f"{first}-{last}" if len(first + last) < 40 else first])))


def _short(name: str) -> str:
    name = " ".join(name.replace("#", "").split()).strip("_ .、")
    return name if len(name) <= 40 else name[:40].rsplit(" ", 1)[0] + "…"
