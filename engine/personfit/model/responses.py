"""What a model sees: a questionnaire's shape, and arrays of responses to it."""

from dataclasses import dataclass, field, replace

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, ScaleCodes, consecutive
from personfit.caching import computed
from personfit.model.stored import Counts
from personfit.numerics.tallies import Tallies, tallies_of


@dataclass(frozen=True)
class Questionnaire:
    """Items are numbered through the scales, one scale after another."""

    n_categories: Counts
    scale_sizes: Counts
    order: Counts  # the items as they are shown, unless a person has positions of their own
    options: Counts  # of each item that is scored wrong and right; 0 for a rating
    timers: dict[str, tuple[int, ...]] = field(default_factory=dict)  # with the items that each covers, if known
    checks: tuple[str, ...] = ()

    @classmethod
    def of_ratings(cls, n_categories: Ints, scale_sizes: Ints | list[int]) -> "Questionnaire":
        """Rating scales that are shown one after another."""
        return cls(n_categories, np.array(scale_sizes), np.arange(len(n_categories)), np.zeros_like(n_categories))

    def __len__(self) -> int:
        return len(self.n_categories)

    @computed
    def item_slices(self) -> list[slice]:
        return consecutive(self.scale_sizes.tolist())

    @computed
    def scale_of_item(self) -> Ints:
        return np.repeat(np.arange(len(self.scale_sizes)), self.scale_sizes)

    @computed
    def is_rating(self) -> Bools:
        return self.options == 0

    @property
    def guessing(self) -> Floats | None:
        """Each scored item's chance of a right guess, and 0 for a rating. None without scored items."""
        return None if self.is_rating.all() else np.where(self.is_rating, 0, 1 / np.maximum(self.options, 1))

    def is_consistent(self) -> bool:
        """Whether the stored arrays describe the same items."""
        covered = [item for page in self.timers.values() for item in page]
        return bool(
            self.scale_sizes.sum() == len(self.options) == len(self)
            and self.scale_sizes.min() > 0
            and sorted(self.order) == list(range(len(self)))
            and (self.is_rating | ((self.options > 1) & (self.options < 127) & (self.n_categories == 2))).all()
            and all(0 <= item < len(self) for item in covered)
        )

    def of_scale(self, scale: int) -> "Questionnaire":
        """This scale alone."""
        items = self.item_slices[scale]
        order = self.order[self.scale_of_item[self.order] == scale] - items.start
        return Questionnaire(self.n_categories[items], self.scale_sizes[[scale]], order, self.options[items])


@dataclass(frozen=True)
class Responses:
    """Arrays with a row for each person. Only the codes are needed."""

    questionnaire: Questionnaire
    codes: Codes
    weights: Floats | None = None
    chosen: Codes | None = None  # (persons, items): the option picked on a scored item, where that is known
    positions: Floats | None = None  # (persons, items): the place at which each was shown, NaN where unknown
    seconds: Floats | None = None  # (persons, timers), NaN where unknown
    failed: Floats | None = None  # (persons, checks): 1 or 0, NaN where not seen

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, persons: slice | Ints | Bools) -> "Responses":
        names = ("codes", "weights", "chosen", "positions", "seconds", "failed")
        return replace(self, **{name: rows[persons] for name in names if (rows := getattr(self, name)) is not None})

    @computed
    def answered(self) -> Ints:
        return (self.codes != MISSING).sum(axis=1)

    @property
    def by_scale(self) -> ScaleCodes:
        n_categories = self.questionnaire.n_categories
        return [(self.codes[:, items], n_categories[items]) for items in self.questionnaire.item_slices]

    @computed
    def ratings(self) -> Codes:
        """The codes without the scored items, where right and wrong are no places on the screen."""
        return np.require(np.where(self.questionnaire.is_rating, self.codes, MISSING), np.int8, ["C", "W"])

    @computed
    def order(self) -> Ints:
        """(persons, items): the items as each was shown them; one row for all, if the order is the same."""
        return np.argsort(places_shown(self.questionnaire.order, self.positions), kind="stable").astype(np.int32)

    @computed
    def rating_tallies(self) -> Tallies:
        """Of all ratings together."""
        return tallies_of(self.ratings, self.questionnaire.n_categories, np.zeros(len(self.questionnaire), int))

    @computed
    def scale_tallies(self) -> Tallies:
        """Of the ratings on each scale."""
        return tallies_of(self.ratings, self.questionnaire.n_categories, self.questionnaire.scale_of_item)


def places_shown(order: Ints, positions: Floats | None) -> Floats:
    """(persons, items): the stated position, or else the place from 1 in `order`. One row without positions."""
    usual = np.argsort(order)[None].astype(np.float64) + 1
    return usual if positions is None else np.where(np.isnan(positions), usual, positions)
