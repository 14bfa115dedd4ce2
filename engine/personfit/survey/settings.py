"""How a file is to be read: the contents of `settings.toml`."""

import codecs
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import tomli_w
from pandas.api.types import is_list_like

from personfit.errors import InputError, did_you_mean
from personfit.survey.column import Answer
from personfit.survey.scale import Categories

ROLES = ("id", "weight", "group", "cluster")  # of one column each


@dataclass(frozen=True)
class ScaleSettings:
    items: tuple[str, ...] = ()
    categories: Categories | None = None
    reverse: tuple[str, ...] | None = None
    recoded: tuple[str, ...] = ()  # reverse-worded items whose codes the file has already turned round
    missing: tuple[Answer, ...] = ()
    bins: int | None = None  # cut 0-100 sliders into this many categories
    key: tuple[Answer, ...] = ()  # a test's right answers, one for each item
    options: int | None = None  # of a scored multiple-choice test

    def keeping(self, items: Collection[str]) -> "ScaleSettings":
        """With only these of its items."""

        def kept(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(name for name in names if name in items)

        categories = self.categories
        if isinstance(categories, Mapping):
            categories = {item: categories[item] for item in kept(categories)}
            categories = shared_or_by_item(categories) if len(categories) == len(kept(self.items)) else categories
        return replace(
            self,
            items=kept(self.items),
            categories=categories,
            reverse=self.reverse and kept(self.reverse),
            recoded=kept(self.recoded),
            key=tuple(right for item, right in zip(self.items, self.key) if item in items),
        )


@dataclass(frozen=True)
class Settings:
    id: str | None = None
    weight: str | None = None
    group: str | None = None
    cluster: str | None = None
    codebook: str | None = None
    times: tuple[str, ...] = ()
    missing: tuple[Answer, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    header_rows: int | None = None
    long: tuple[str, ...] = ()  # the id, item and response columns of a long file
    checks: Mapping[str, tuple[Answer, ...]] = field(default_factory=dict)
    exclude: Mapping[str, tuple[Answer, ...]] = field(default_factory=dict)  # marks of rows that are no respondents
    texts: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)  # item -> "1=never; 2=often"
    scales: Mapping[str, ScaleSettings] = field(default_factory=dict)
    declined: tuple[str, ...] = field(default=(), compare=False)  # keys stated as empty, for which nothing is proposed

    @property
    def layout(self) -> dict[str, Any]:
        """What decides how the file becomes a table."""
        return {key: getattr(self, key) for key in ("sheet", "encoding", "header_rows", "long")}

    def leaves_open(self, key: str) -> bool:
        return getattr(self, key) in (None, (), {}) and key not in self.declined

    def laid_out_as(self, other: "Settings") -> "Settings":
        return replace(self, **other.layout)

    def without_ids(self) -> "Settings":
        """For files that must name no respondent."""
        return replace(self, exclude={name: marks for name, marks in self.exclude.items() if name != self.id})

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Without what is unset. An empty `reverse` stays: it says that no item is reversed."""
        scales = {name: _stated(scale, keep={"reverse"}) for name, scale in self.scales.items()}
        return _stated(replace(self, scales={}, declined=())) | ({"scales": scales} if scales else {})


def parse_settings(content: bytes) -> Settings:
    try:
        return settings_of(tomllib.loads(content.decode("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The settings are not valid TOML in UTF-8: {error}.") from error


def settings_of(stated: Mapping[str, Any]) -> Settings:
    checked = _checked(stated, _SURVEY_KEYS, "the settings")
    return Settings(**checked, declined=tuple(key for key, value in checked.items() if value in ((), {})))


def _stated(settings: Settings | ScaleSettings, keep: set[str] | None = None) -> dict[str, Any]:
    values = {key.name: getattr(settings, key.name) for key in fields(settings)}
    return {k: v for k, v in values.items() if v is not None and (v not in ((), {}) or k in (keep or ()))}


def shared_or_by_item(categories: Mapping[str, Sequence[Answer]]) -> Categories:
    """One list if the items have the same, otherwise the table."""
    distinct = set(map(tuple, categories.values()))
    return distinct.pop() if len(distinct) == 1 else dict(categories)


Check = Callable[[Any, str], Any]


def _checked(stated: Any, checks: Mapping[str, Check], where: str) -> dict[str, Any]:
    for key in _of_type(Mapping, "a table")(stated, where):
        if key not in checks:
            misplaced = " It belongs above the first [scales] heading." if key in _SURVEY_KEYS else ""
            raise InputError(f"'{key}' is not a key of {where}.{misplaced or did_you_mean(key, checks)}")
    return {key: checks[key](value, f"`{key}` in {where}") for key, value in stated.items()}


def _of_type(kinds: Any, wanted: str) -> Check:
    def check(value: Any, where: str) -> Any:
        if not isinstance(value, kinds) or isinstance(value, bool):
            raise InputError(f"{where[0].upper()}{where[1:]} must be {wanted}, not {value!r}.")
        return value

    return check


def _list_of(check: Check) -> Check:
    def check_each(value: Any, where: str) -> tuple[Any, ...]:
        values = value if is_list_like(value, allow_sets=False) and not isinstance(value, Mapping) else [value]
        return tuple(check(own.item() if isinstance(own, np.generic) else own, where) for own in values)

    return check_each


def _table_of(check: Check) -> Check:
    return lambda value, where: {k: check(v, where) for k, v in _of_type(Mapping, "a table")(value, where).items()}


def _at_least(least: int) -> Check:
    def check(value: Any, where: str) -> int:
        if not least <= _of_type(int, "a whole number")(value, where) <= 100:
            raise InputError(f"{where} must lie between {least} and 100.")
        return int(value)

    return check


def _encoding(value: Any, where: str) -> str:
    try:
        codecs.lookup(_name(value, where))
    except LookupError as error:
        raise InputError(f"'{value}' is not an encoding. Use a name such as utf-8, utf-16-le or cp1250.") from error
    return str(value)


def _scales(value: Any, where: str) -> dict[str, ScaleSettings]:
    stated = _of_type(Mapping, "a table")(value, where)
    return {name: ScaleSettings(**_checked(scale, _SCALE_KEYS, f"scale '{name}'")) for name, scale in stated.items()}


_name = _of_type(str, "text in quotes")
_names, _answers = _list_of(_name), _list_of(_of_type(int | float | str, "numbers or text"))
_SCALE_KEYS: dict[str, Check] = {
    "items": _names,
    "categories": lambda value, where: (_table_of(_answers) if isinstance(value, Mapping) else _answers)(value, where),
    "reverse": _names,
    "recoded": _names,
    "missing": _answers,
    "bins": _at_least(2),
    "key": _answers,
    "options": _at_least(2),
}
_SURVEY_KEYS: dict[str, Check] = {
    **dict.fromkeys([*ROLES, "codebook", "sheet"], _name),
    "encoding": _encoding,
    "times": _names,
    "missing": _answers,
    "header_rows": _at_least(0),
    "long": _names,
    "checks": _table_of(_answers),
    "exclude": _table_of(_answers),
    "texts": _table_of(_name),
    "labels": _table_of(_name),
    "scales": _scales,
}
