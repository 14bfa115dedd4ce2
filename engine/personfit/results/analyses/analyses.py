"""`pf.analyse`: the stated analyses of one outcome of a screening."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, runtime_checkable
from weakref import WeakValueDictionary

import pandas as pd

from personfit.caching import computed
from personfit.errors import InputError, did_you_mean
from personfit.results.analyses import samples
from personfit.results.analyses.conclusions import dependence
from personfit.results.analyses.design import DESIGN_KEYS, design_of
from personfit.results.analyses.estimation import Analysis, estimate_analysis
from personfit.results.analyses.variables import check_names
from personfit.results.analyses.variance import Design
from personfit.results.outcome import Outcome
from personfit.screening.screen import Screening
from personfit.survey.analysis_settings import AnalysisSettings
from personfit.survey.settings import settings_of
from personfit.survey.survey import Survey

COLUMNS = ["estimate", "se", "low", "high"]
# Replicate weights are as large as the data, so the outcomes of one survey share them. Whatever holds a design here
# also holds its survey, whose id therefore cannot pass to another.
_designs: WeakValueDictionary[tuple[object, ...], Design] = WeakValueDictionary()


@runtime_checkable
class Cleaned(Protocol):
    @property
    def outcome(self) -> Outcome: ...


@dataclass(frozen=True)
class Analyses(Mapping[str, Analysis]):
    """By name. Each is estimated on first use, and raises an InputError then if it cannot be."""

    outcome: Outcome = field(repr=False)
    _done: dict[str, Analysis] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __getitem__(self, name: str) -> Analysis:
        if name not in self:
            raise KeyError(f"There is no analysis '{name}'.{did_you_mean(name, self)}")
        if name not in self._done:
            with _naming(name):
                self._done[name] = self.estimate(self.stated[name])
        return self._done[name]

    def __contains__(self, name: object) -> bool:
        return name in self.stated

    def __iter__(self) -> Iterator[str]:
        return iter(self.stated)

    def __len__(self) -> int:
        return len(self.stated)

    @property
    def stated(self) -> Mapping[str, AnalysisSettings]:
        return self.outcome.settings.analyses

    @computed
    def design(self) -> Design:
        survey = self.outcome.result.survey
        settings = self.outcome.settings
        key = (id(survey), *(getattr(settings, key) for key in ("weight", "cluster", *DESIGN_KEYS)))
        design = _designs.get(key) or design_of(survey, settings)
        _designs[key] = design
        return design

    @computed
    def choices(self) -> list[samples.Sample]:
        return samples.choices(self.outcome)

    @property
    def table(self) -> pd.DataFrame:
        """The contents of `analyses.csv`. A sample such as "kept minus everyone" is a change, with its own interval."""
        return table_of(self)

    @property
    def sentences(self) -> dict[str, str]:
        """For each analysis, whether its finding depends on the choice of whom to keep."""
        return {name: dependence(analysis).sentence for name, analysis in self.items()}

    @property
    def notes(self) -> list[str]:
        """Of all the analyses: how columns were read, and why a choice has no estimate."""
        return [f"Analysis '{name}': {note}" for name, analysis in self.items() for note in analysis.notes]

    def estimate(self, stated: AnalysisSettings) -> Analysis:
        """Any analysis, stated in the settings or not, under every choice."""
        return estimate_analysis(self.outcome.result, stated, self.design, self.choices)

    def attempt(self, stated: AnalysisSettings) -> Analysis | str:
        """The analysis, or why it has no estimate."""
        try:
            return self.estimate(stated)
        except InputError as error:
            return str(error)

    @computed
    def attempts(self) -> dict[str, Analysis | str]:
        """Each stated analysis, or why it has no estimate."""
        return {name: self._done.get(name) or self.attempt(stated) for name, stated in self.stated.items()}

    def across_cutoffs(self, stated: AnalysisSettings) -> pd.DataFrame:
        """As `Analysis.table`, by term and cut-off: the plan, were its verdict to remove all above that probability."""
        by_cutoff = samples.at_cutoffs(self.outcome)
        chosen = [samples.everyone(self.outcome), *by_cutoff.values()]
        table = estimate_analysis(self.outcome.result, stated, self.design, chosen).table
        cutoffs = {sample.key: cutoff for cutoff, sample in by_cutoff.items()}
        table = table[table.index.isin(cutoffs, level="sample")]
        return table.rename(cutoffs, level="sample").rename_axis(["term", "cutoff"])


def analyse(
    result: Screening | Cleaned, analyses: Mapping[str, Mapping[str, Any]] | None = None, **design: Any
) -> Analyses:
    """The analyses among everyone, among those whom the plan keeps, and under each other defensible choice.

    result: of `screen` or `score`; or of `clean`, for another plan or a reviewer's decisions.
    analyses: shaped like `[analyses]` in the settings, which are used where it is left out.
    design: `stratum`, `replicate_weights`, `replication`, `fay`, `jackknife_zone` and `jackknife_half`, as in the
        settings. The weight and the cluster also shape the screening, so they come from the settings only.
    """
    if not isinstance(result, Screening | Cleaned):
        raise InputError("`analyse` takes what `personfit.screen`, `personfit.score` or `personfit.clean` returns.")
    outcome = Outcome(result, result.zone) if isinstance(result, Screening) else result.outcome
    for key in design.keys() - set(DESIGN_KEYS):
        raise InputError(f"`analyse` takes no '{key}'.{did_you_mean(key, DESIGN_KEYS) or ' Put it in the settings.'}")
    changes = design if analyses is None else {**design, "analyses": analyses}
    checked = settings_of(changes)
    settings = replace(outcome.settings, **{key: getattr(checked, key) for key in changes})
    if not settings.analyses:
        raise InputError('No analysis is stated. Give one, such as {"main": {"outcome": "y", "predictors": ["x"]}}.')
    found = Analyses(replace(outcome, stated=settings))
    list(found.values())
    return found


def table_of(attempts: Mapping[str, Analysis | str]) -> pd.DataFrame:
    """The rows of `analyses.csv`, for those analyses that have an estimate."""
    columns = ["analysis", "term", "sample", *COLUMNS]
    tables = [_as_rows(found).assign(analysis=name) for name, found in attempts.items() if isinstance(found, Analysis)]
    return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)


def check_analyses(survey: Survey) -> None:
    """Raises an InputError for a fault in the design or in the analyses' names, which shows before any fit."""
    if survey.settings.analyses or any(getattr(survey.settings, key) for key in DESIGN_KEYS):
        design_of(survey, survey.settings)
    for name, stated in survey.settings.analyses.items():
        with _naming(name):
            check_names(survey, stated)


@contextmanager
def _naming(analysis: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Analysis '{analysis}': {error}") from error


def _as_rows(analysis: Analysis) -> pd.DataFrame:
    table = analysis.table.reset_index()
    changes = table[table["sample"] != samples.EVERYONE]
    changes = changes[["term", "sample", "change", "change_se", "change_low", "change_high"]]
    changes = changes.set_axis(["term", "sample", *COLUMNS], axis=1)
    changes["sample"] += f" minus {samples.EVERYONE}"
    return pd.concat([table[changes.columns], changes])
