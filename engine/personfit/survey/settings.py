"""How a file is to be read: the contents of `settings.toml`."""

import codecs
import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import AfterValidator, Discriminator, Field, StrictInt, Tag, with_config

from personfit.errors import InputError
from personfit.schemas import CLOSED, OneOrMore, StatedAnswer, validated
from personfit.survey.addresses import is_address, is_named_as_personal
from personfit.survey.analysis_settings import AnalysisSettings, FaysFactor, Replication
from personfit.survey.column import Answer
from personfit.survey.plan import DEFAULT_PLAN, Plan, Registration, StatedPlan

ROLES = ("id", "weight", "group", "cluster", "occasion")  # of one column each
AFTER_THE_FIT = {"changes_the_fit": False}  # the metadata of a key that only says what to do with the results


def _encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError as error:
        raise InputError(f"'{name}' is not an encoding. Use a name such as utf-8, utf-16-le or cp1250.") from error
    return name


Names = OneOrMore[str]
Answers = OneOrMore[StatedAnswer]
Count = Annotated[StrictInt, Field(ge=2, le=100)]
StatedCategories = Annotated[
    Annotated[Answers, Tag("shared")] | Annotated[Mapping[str, Answers], Tag("by item")],
    Discriminator(lambda value: "by item" if isinstance(value, Mapping) else "shared"),
]


@with_config(CLOSED)
@dataclass(frozen=True)
class ScaleSettings:
    items: Names = ()
    categories: StatedCategories | None = None
    reverse: Names | None = None
    recoded: Names = ()  # reverse-worded items whose codes the file has already turned round
    missing: Answers = ()
    spellings: Mapping[str, StatedAnswer] = field(default_factory=dict)  # a misspelt answer -> what was meant
    bins: Count | None = None  # cut 0-100 sliders into this many categories
    key: Answers = ()  # a test's right answers, one for each item
    options: Count | None = None  # of a scored multiple-choice test

    def keeping(self, items: Collection[str]) -> "ScaleSettings":
        """With only these of its items."""

        def kept(names: Iterable[str]) -> Names:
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


@with_config(CLOSED)
@dataclass(frozen=True)
class Settings:
    id: str | None = None
    weight: str | None = None
    group: str | None = None
    cluster: str | None = None
    occasion: str | None = None  # in a diary, what tells the rows of one id apart
    stratum: str | None = field(default=None, metadata=AFTER_THE_FIT)
    replicate_weights: Names = field(default=(), metadata=AFTER_THE_FIT)  # a name may end in *, for any number
    replication: Replication | None = field(default=None, metadata=AFTER_THE_FIT)  # how those weights were made
    fay: FaysFactor | None = field(default=None, metadata=AFTER_THE_FIT)
    jackknife_zone: str | None = field(default=None, metadata=AFTER_THE_FIT)
    jackknife_half: str | None = field(default=None, metadata=AFTER_THE_FIT)  # 0 or 1, within a zone
    codebook: str | None = None
    times: Names = ()
    units: Mapping[str, Literal["ms", "s", "min"]] = field(default_factory=dict)  # of the times that are not seconds
    since: Mapping[str, str] = field(default_factory=dict)  # a time that is a stamp -> the column with its start
    missing: Answers = ()
    sheet: str | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    header_rows: Annotated[StrictInt, Field(ge=0, le=100)] | None = None
    long: Names = ()  # the id, item and response columns of a long file
    checks: Mapping[str, Answers] = field(default_factory=dict)
    exclude: Mapping[str, Answers] = field(default_factory=dict)  # marks of rows that are no respondents
    pages: Mapping[str, Names] = field(default_factory=dict)  # timer -> the items that it covers
    positions: Mapping[str, str] = field(default_factory=dict)  # item -> the column with its place, from 1
    texts: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)  # item -> "1=never; 2=often"
    scales: Mapping[str, ScaleSettings] = field(default_factory=dict)
    plan: StatedPlan | None = field(default=None, metadata=AFTER_THE_FIT)
    registered: Registration | None = field(default=None, metadata=AFTER_THE_FIT)
    analyses: Mapping[str, AnalysisSettings] = field(default_factory=dict, metadata=AFTER_THE_FIT)
    sources: Names | None = field(default=None, metadata=AFTER_THE_FIT)  # the columns whose scorecards are reported
    declined: Names = field(default=(), compare=False)  # keys stated as empty, for which nothing is proposed

    @property
    def layout(self) -> dict[str, Any]:
        """What decides how the file becomes a table."""
        return {key: getattr(self, key) for key in ("sheet", "encoding", "header_rows", "long")}

    @property
    def timers(self) -> Names:
        """Every column of times: those of `times`, then any that only `pages` names."""
        return tuple(dict.fromkeys((*self.times, *self.pages)))

    @property
    def named_columns(self) -> list[str]:
        """Those that are given a role in reading the answers."""
        single = filter(None, (getattr(self, role) for role in ROLES))
        items = (item for scale in self.scales.values() for item in scale.items)
        return [
            *single,
            *items,
            *self.timers,
            *self.since.values(),
            *self.checks,
            *self.exclude,
            *self.positions.values(),
        ]

    @property
    def plan_in_force(self) -> Plan:
        """`plan`; where that is not stated the registered one, or else the default."""
        return self.plan or (self.registered.plan if self.registered else DEFAULT_PLAN)

    def replicate_columns(self, columns: Collection[str]) -> list[str]:
        """The names in `replicate_weights`, where "W*" stands for those of `columns` that are W and a number."""

        def matches(stated: str) -> list[str]:
            stem = stated.removesuffix("*")
            numbered = [name for name in columns if name.startswith(stem) and name[len(stem) :].isdigit()]
            return numbered if numbered and stem != stated else [stated]

        return list(dict.fromkeys(name for stated in self.replicate_weights for name in matches(stated)))

    def design_columns(self, columns: Collection[str]) -> list[str]:
        """Every column that describes how the sample was drawn."""
        single = (self.weight, self.cluster, self.stratum, self.jackknife_zone, self.jackknife_half)
        return [*filter(None, single), *self.replicate_columns(columns)]

    def of_the_fit(self) -> dict[str, Any]:
        """As `to_dict`, without the keys that only say what to do with the results."""
        later = {key.name for key in fields(self) if key.metadata == AFTER_THE_FIT}
        return {key: value for key, value in self.to_dict().items() if key not in later}

    def leaves_open(self, key: str) -> bool:
        return getattr(self, key) in (None, (), {}) and key not in self.declined

    def laid_out_as(self, other: "Settings") -> "Settings":
        return replace(self, **other.layout)

    def without_checks_in_scales(self) -> "Settings":
        """With only the items that are screened: a check that stands in a grid is no item."""
        scales = {name: scale.keeping(set(scale.items) - set(self.checks)) for name, scale in self.scales.items()}
        return replace(self, scales=scales)

    def without_ids(self, other_ids: Collection[str] = ()) -> "Settings":
        """For files that must name no respondent: without the marks and rules that list ids or addresses.

        `other_ids` are further columns that tell people apart, such as a panel's id beside the platform's.
        """

        def is_personal(column: str, cells: Collection[Answer]) -> bool:
            return self.names_people(column, cells) or (column in other_ids and any(cell != "" for cell in cells))

        def without_lists(plan: Plan) -> Plan:
            return plan.without(*(rule.key for rule in plan if is_personal(rule.subject, rule.listed)))

        return replace(
            self,
            exclude={name: marks for name, marks in self.exclude.items() if not is_personal(name, marks)},
            plan=self.plan and without_lists(self.plan),
            registered=self.registered and replace(self.registered, plan=without_lists(self.registered.plan)),
        )

    def names_people(self, column: str, cells: Collection[Answer]) -> bool:
        """Whether these cells of a column are ids or addresses, as far as the settings can tell."""
        is_personal = column == self.id or is_named_as_personal(column) or any(map(is_address, cells))
        return is_personal and any(cell != "" for cell in cells)

    def to_toml(self) -> str:
        parts = [tomli_w.dumps(replace(self, plan=None, registered=None).to_dict())]
        return "\n".join([*parts, *(part.to_toml() for part in (self.plan, self.registered) if part)])

    def to_dict(self) -> dict[str, Any]:
        """Without what is unset. An empty `reverse` stays: it says that no item is reversed."""
        scales = {name: _stated(scale, keep={"reverse"}) for name, scale in self.scales.items()}
        plans = {key: part.to_dict() for key in ("plan", "registered") if (part := getattr(self, key))}
        analyses = {name: analysis.to_dict() for name, analysis in self.analyses.items()}
        tables = {key: table for key, table in (("scales", scales), ("analyses", analyses)) if table}
        return _stated(replace(self, scales={}, analyses={}, declined=()), keep={"sources"}) | tables | plans


def parse_settings(content: bytes) -> Settings:
    """The settings in the bytes of a `settings.toml`, or an InputError."""
    try:
        return settings_of(tomllib.loads(content.decode("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The settings are not valid TOML in UTF-8: {error}.") from error


def settings_of(stated: Mapping[str, Any]) -> Settings:
    """The settings of a dict shaped like `settings.toml`, or an InputError that names the faulty key."""
    settings = validated(Settings, stated, "the settings")
    return replace(settings, declined=tuple(key for key in stated if getattr(settings, key) in ((), {})))


def _stated(settings: Settings | ScaleSettings, keep: set[str] | None = None) -> dict[str, Any]:
    values = {key.name: getattr(settings, key.name) for key in fields(settings)}
    return {k: v for k, v in values.items() if v is not None and (v not in ((), {}) or k in (keep or ()))}


def shared_or_by_item(categories: Mapping[str, Sequence[Answer]]) -> StatedCategories:
    """One list if the items have the same, otherwise the table."""
    by_item = {item: tuple(offered) for item, offered in categories.items()}
    distinct = set(by_item.values())
    return distinct.pop() if len(distinct) == 1 else by_item
