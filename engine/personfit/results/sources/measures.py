"""What is compared between sources: for each measure a value for each person, NaN where it is unknown."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.model_indices import ResidualSums, sums_at_best_trait
from personfit.screening.rules import failed_checks
from personfit.screening.screen import Screening
from personfit.survey.pace import seconds_per_item
from personfit.wording import number, percent

FARTHEST = 3.0  # SDs; one tab left open overnight must not decide a source's mean


@dataclass(frozen=True)
class PersonValues:
    """The values that are the same for any choice of sources."""

    result: Screening = field(repr=False)

    @computed
    def careless(self) -> Floats:
        return expit(self.result.log_odds)

    @computed
    def failed_a_check(self) -> Floats:
        survey = self.result.survey
        return np.where(survey.checks.notna().any(axis=1), failed_checks(survey) > 0, np.nan)

    @computed
    def log_seconds(self) -> Floats:
        logs = pd.Series(np.log(seconds_per_item(self.result.survey)))
        low, middle, high = logs.quantile([0.16, 0.5, 0.84])
        reach = FARTHEST * (high - low) / 2
        return (logs.clip(middle - reach, middle + reach) if reach > 0 else logs).to_numpy()

    @computed
    def fit(self) -> Floats:
        """lz under the cleaned items. Misfit is capped, or having nobody careless would look like fitting too well."""
        survey = self.result.survey
        sums = np.zeros((len(ResidualSums._fields), len(survey)))
        for rows, calibrated in self.result.items_by_rows():
            if not len(rows):
                continue
            for scale, items in zip(survey.scales.values(), calibrated):
                sums[:, rows] += sums_at_best_trait(items, scale.codes[rows])[1]
        return ResidualSums(*sums).lz.clip(-FARTHEST, None)

    def copied(self, sources: Ints) -> Floats:
        """A set within one source counts without its first record, which may be the honest original."""
        copies = self.result.copies
        in_a_set = copies.in_a_set
        members = pd.DataFrame({"set": copies.first[in_a_set], "source": sources[in_a_set]})
        copied = np.zeros(len(sources))
        copied[in_a_set] = members.duplicated() | ~members.duplicated(keep=False)
        return copied

    def variety(self, sources: Ints) -> Floats:
        """The squared distance of a person's scale scores from their source's mean; 1 on average."""
        scores = self.result.scale_scores.reset_index(drop=True)
        by_source = scores[self.result.assessed].groupby(sources[self.result.assessed])
        sizes = by_source.transform("count")
        squares = (scores - by_source.transform("mean")) ** 2 * sizes / (sizes - 1).where(sizes > 1)
        return (squares / squares.mean().where(squares.mean() > 0)).mean(axis=1).to_numpy()


@dataclass(frozen=True)
class Measure:
    title: str
    subject: str  # of a sentence
    finding: str  # what stands out about a source
    values: Callable[[PersonValues, Ints], Floats]  # given each row's source
    sign: int = 1  # of a suspicious difference
    unit: str = ""  # "%" for a share
    shown: Callable[[Floats], Floats] = np.asarray  # a mean of the values, in the unit of the title

    def text(self, shown: float) -> str:
        return percent(shown) if self.unit == "%" else number(shown, 1 if self.unit else 2) + self.unit


MEASURES = {
    "careless": Measure(
        title="Careless",
        subject="the share who look careless",
        finding="more answers that look careless",
        values=lambda persons, _: persons.careless,
        unit="%",
    ),
    "failed_checks": Measure(
        title="Failed a check",
        subject="the share who failed a check",
        finding="more failed checks",
        values=lambda persons, _: persons.failed_a_check,
        unit="%",
    ),
    "seconds_per_item": Measure(
        title="Seconds per item",
        subject="the usual time per item",
        finding="less time per item",
        values=lambda persons, _: persons.log_seconds,
        sign=-1,
        unit=" s",
        shown=np.exp,
    ),
    "copies": Measure(
        title="Copies", subject="the share of copies", finding="more copies", values=PersonValues.copied, unit="%"
    ),
    "variety": Measure(
        title="Variety",
        subject="the variety between respondents (1 is usual)",
        finding="less variety between respondents",
        values=PersonValues.variety,
        sign=-1,
        shown=lambda mean_square: np.sqrt(np.abs(mean_square)),
    ),
    "fit": Measure(
        title="Fit",
        subject="the answers' fit to the model (lz)",
        finding="answers that fit too well",
        values=lambda persons, _: persons.fit,
    ),
}
