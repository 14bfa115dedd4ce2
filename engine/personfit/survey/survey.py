"""A table read by its settings: scales, ids, weights, times and checks, a row for each row of the file."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, ScaleCodes, consecutive, evenly
from personfit.caching import computed
from personfit.errors import InputError, listed
from personfit.survey.addresses import address_columns
from personfit.survey.column import Answer, Column
from personfit.survey.recoding import (
    bin_labels,
    binned,
    chosen_options,
    options_of,
    respelled,
    scored,
    turned_back,
    without,
)
from personfit.survey.row_kinds import NOUNS, counted_rows, kinds_of
from personfit.survey.scale import Categories, Scale, scale_of
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.structure import already_reversed, most_varied
from personfit.survey.table import Table
from personfit.survey.times import timed
from personfit.survey.vocabulary import is_blank
from personfit.survey.weights import weights_of
from personfit.wording import joined

MOST_COMPARED = 20_000
DISTINCT_IN_ID = 0.8  # of the rows
FEWEST_IDS = 10
REPEATED_IDS = "Some ids occur more than once:"


@dataclass(frozen=True)
class Survey:
    table: Table = field(repr=False)
    settings: Settings
    scales: dict[str, Scale] = field(repr=False)
    ids: np.ndarray = field(repr=False)  # text; the row's number where the file has no id
    excluded: np.ndarray = field(repr=False)  # why a row is no respondent, or ""
    excluded_as: np.ndarray = field(repr=False)  # "preview", "spam", "refusal", "excluded", or ""
    weights: Floats | None = field(repr=False)
    groups: np.ndarray | None = field(repr=False)
    clusters: Ints | None = field(repr=False)
    seconds: pd.DataFrame = field(repr=False)  # a column for each timer
    checks: pd.DataFrame = field(repr=False)  # a column for each attention check: 1 passed, 0 failed, NaN not seen
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def public_notes(self) -> list[str]:
        """Without the one that names respondents."""
        return [note for note in self.notes if not note.startswith(REPEATED_IDS)]

    @computed
    def answered(self) -> Ints:
        return np.sum([scale.answered for scale in self.scales.values()], axis=0)

    @property
    def counted(self) -> Bools:
        """The rows that enter a fit."""
        return (self.answered > 0) & (True if self.weights is None else self.weights > 0)

    @computed
    def codes(self) -> Codes:
        """Of all scales, one after another."""
        return np.hstack([scale.codes for scale in self.scales.values()])

    @computed
    def n_categories(self) -> Ints:
        return np.concatenate([scale.n_categories for scale in self.scales.values()])

    @computed
    def items(self) -> list[str]:
        return [item for scale in self.scales.values() for item in scale.items]

    @computed
    def item_slices(self) -> list[slice]:
        return consecutive([len(scale.items) for scale in self.scales.values()])

    def split(self, codes: Codes) -> ScaleCodes:
        """Rows of codes for all items, scale by scale."""
        return [(codes[:, items], self.n_categories[items]) for items in self.item_slices]

    @computed
    def order(self) -> Ints:
        """The items in the order of the file's columns, which is taken as the questionnaire's."""
        return np.argsort([self.table.position[item] for item in self.items])

    @computed
    def pages(self) -> dict[str, tuple[str, ...]]:
        """The screened items that a timer covers, for the timers of which that is known."""
        screened = set(self.items)
        covered = {timer: tuple(filter(screened.__contains__, items)) for timer, items in self.settings.pages.items()}
        return {timer: items for timer, items in covered.items() if items and timer in self.seconds}

    @computed
    def positions(self) -> Floats | None:
        """Persons x `items`: the place from 1 at which each was shown, NaN if unknown. None without `positions`."""
        if not self.settings.positions.keys() & set(self.items):
            return None
        places = np.full((len(self), len(self.items)), np.nan)
        for at, item in enumerate(self.items):
            if name := self.settings.positions.get(item):
                places[:, at] = self.table.columns[name].without(self.settings.missing).numbers()
        return np.where(places >= 1, places, np.nan)

    @computed
    def addresses(self) -> list[str]:
        """The columns of IP or e-mail addresses."""
        return [name for name in address_columns(self.table) if name not in self.items]

    @computed
    def listed_ids(self) -> list[str]:
        """Of the columns whose cells the settings list, those with a different cell in nearly every row."""
        settings = self.settings
        rules = [*(settings.plan or ()), *(settings.registered.plan if settings.registered else ())]
        names = dict.fromkeys([*settings.exclude, *(rule.subject for rule in rules if rule.listed)])
        columns = [self.table.columns[name] for name in names if name in self.table.columns]
        return [column.name for column in columns if len(column.counts) > max(DISTINCT_IN_ID * len(self), FEWEST_IDS)]

    @computed
    def median_seconds(self) -> pd.Series:
        return self.seconds.median()

    @computed
    def recoded(self) -> list[str]:
        """The scales whose reversed items seem to have been recoded already."""
        keyed = {
            n: (evenly(s.codes, MOST_COMPARED), s.reverse) for n, s in self.scales.items() if s.reverse is not None
        }
        varied = most_varied(evenly(self.codes, MOST_COMPARED), self.n_categories) if keyed else np.empty(0, bool)
        return [name for name, (codes, keys) in keyed.items() if already_reversed(codes, keys, varied)]

    @property
    def usable_keys(self) -> list[Bools | None]:
        """Each scale's declared keys. Holding recoded items to theirs would make everybody misfit."""
        return [None if name in self.recoded else scale.reverse for name, scale in self.scales.items()]

    @computed
    def digest(self) -> str:
        """Of everything that a fit depends on."""
        digest = hashlib.blake2b(repr(self.settings.of_the_fit()).encode(), digest_size=16)
        digest.update((self.table.digest + self.table.digest_of(self.table.derived)).encode())
        return digest.hexdigest()


def survey_of(table: Table, settings: Settings) -> Survey:
    """The table read by exactly these settings, with nothing proposed."""
    _check_roles(settings)
    _check_pages_and_positions(table, settings)
    excluded = np.full(len(table), "", object)
    excluded_as = excluded.copy()
    for name, marks in settings.exclude.items():
        column = table.column(name, "a mark of rows to exclude")
        rows = column.holds(marks) & (excluded == "")
        mark = "listed under `exclude`" if settings.names_people(name, marks) else column.strings()[rows]
        excluded[rows] = f"not a respondent: {name} is " + mark
        excluded_as[rows] = kinds_of(column, rows)
    scales = {name: read_scale(table, name, scale, settings, excluded != "") for name, scale in settings.scales.items()}
    answered = np.any([scale.answered for scale in scales.values()], axis=0)

    def role(name: str | None, role: str) -> Column | None:
        return table.column(name, role) if name else None

    id_column = role(settings.id, "the id")
    weight = role(settings.weight, "the weight")
    group = role(settings.group, "the group")
    cluster = role(settings.cluster, "the cluster")
    ids = _ids(len(table), id_column, role(settings.occasion, "the occasion"))
    seconds, about_times = timed(table, settings)
    checks = {
        name: _passed(table.column(name, "an attention check"), passing, settings)
        for name, passing in settings.checks.items()
    }
    return Survey(
        table,
        settings,
        scales,
        ids,
        excluded,
        excluded_as,
        weights_of(weight, answered) if weight else None,
        group_labels(group) if group else None,
        cluster.without([*filter(is_blank, cluster.counts)]).groups() if cluster else None,
        seconds,
        pd.DataFrame(checks, seconds.index),
        (*table.notes, *_row_notes(ids, answered, excluded_as), *about_times),
    )


def _ids(n_rows: int, ids: Column | None, occasions: Column | None) -> np.ndarray:
    """In a diary, such as "3 (day 2)"."""
    if ids is None:
        return np.arange(1, n_rows + 1).astype(str).astype(object)
    if occasions is None:
        return ids.strings()
    suffixes = occasions.spread([text and f" ({occasions.name} {text})" for text in occasions.cell_texts], "", object)
    return np.where(ids.strings() == "", "", ids.strings() + suffixes)


def group_labels(column: Column) -> np.ndarray:
    """Each row's group as text: its label where it has one, and '(blank)' for none."""
    labels = [column.labels.get(answer, text) or "(blank)" for answer, text in zip(column.answers, column.cell_texts)]
    return column.without().spread(labels, "(blank)", object)


def _check_roles(settings: Settings) -> None:
    roles = dict.fromkeys(settings.timers, "a time") | {settings.id: "the id", settings.weight: "the weight"}
    for name, scale in settings.scales.items():
        for item in dict.fromkeys(scale.items):
            if item in roles:
                raise InputError(f"'{item}' is both {roles[item]} and an item of scale '{name}'. Keep it in one place.")
            roles[item] = f"an item of scale '{name}'"


def _check_pages_and_positions(table: Table, settings: Settings) -> None:
    for timer, items in settings.pages.items():
        for item in items:
            table.column(item, f"an item on the page of '{timer}'")
    for item, name in settings.positions.items():
        table.column(item, "an item with a position")
        places = table.column(name, f"the position of '{item}'").counts
        if places and all(isinstance(place, str) for place in places):
            raise InputError(f"The position column '{name}' holds no numbers. Give each item's place, from 1.")


def read_scale(
    table: Table, name: str, stated: ScaleSettings, settings: Settings, excluded: Bools | None = None
) -> Scale:
    """The scale with these settings. Its attention checks are left out, and excluded rows have no answers."""
    columns = [table.column(item, f"an item of scale '{name}'") for item in stated.items]
    if excluded is not None and excluded.any():
        columns = [replace(column, index=np.where(excluded, MISSING, column.index)) for column in columns]
    columns = [respelled(column, stated.spellings) for column in columns]
    missing = (*settings.missing, *stated.missing)
    categories: Categories | None = stated.categories
    options = stated.options
    picked = []
    if stated.missing and categories is not None:
        categories = without(categories, stated.missing)
    if stated.key:
        picked = [column.without(missing) for column in columns]
        columns = scored(name, picked, stated.key)
        categories = ("wrong", "right")
        options = options or options_of(picked)
    elif stated.bins:
        columns = binned(name, [column.without(missing) for column in columns], stated.bins)
        categories = bin_labels(stated.bins)
    reverse = [item for item in (*(stated.reverse or ()), *stated.recoded) if item not in settings.checks]
    scale = scale_of(name, [c for c in columns if c.name not in settings.checks], categories, reverse, missing)
    if options and scale.n_categories.max() > 2:
        raise InputError(f"Scale '{name}' has `options`, so its items must be scored wrong and right, or have a `key`.")
    chosen = chosen_options([column for column in picked if column.name in scale.items]) if picked else None
    return replace(turned_back(scale, stated.recoded), options=options, chosen=chosen)


def _passed(column: Column, passing: Collection[Answer], settings: Settings) -> Floats:
    """Whatever means no answer on the scales means the same on a check."""
    absent = [*settings.missing, *(code for scale in settings.scales.values() for code in scale.missing)]
    passed = column.holds(passing)
    skipped = column.without([*absent, *filter(is_blank, column.counts)]).holds([""])
    return np.where(skipped & ~passed, np.nan, passed)


def _row_notes(ids: np.ndarray, answered: Bools, excluded_as: np.ndarray) -> list[str]:
    named = pd.Series(ids[ids != ""])
    repeated = named[named.duplicated()].unique()
    counts = {
        "{} no id, and can be found by row number.": len(ids) - len(named),
        "{} no answers, and will be 'not assessed'.": np.count_nonzero(~answered & (excluded_as == "")),
    }
    notes = [note.format("1 row has" if n == 1 else f"{n:,} rows have") for note, n in counts.items() if n]
    kinds = pd.Series(excluded_as[excluded_as != ""]).value_counts()
    if len(kinds):
        left_out = joined([counted_rows(kind, kinds[kind]) for kind in NOUNS if kind in kinds])
        notes.append(f"The cleaned data leave out {left_out}.")
    if len(repeated):
        notes.append(f"{REPEATED_IDS} {listed(repeated)}. Each row is judged on its own.")
    return notes
