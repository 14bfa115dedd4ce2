"""What can be picked for an analysis or a design, and an analysis kept whole as its parts are picked."""

import re
from collections import defaultdict
from dataclasses import replace

from personfit.results.analyses.kinds import METHODS
from personfit.results.analyses.variables import offered
from personfit.results.fairness import grouping_columns
from personfit.survey.analysis_settings import AnalysisSettings, Kind, Source
from personfit.survey.survey import Survey

MOST_PLAUSIBLE_VALUES = 20
FEWEST_REPLICATES = 4
MOST_NUMBERED_GROUPS = 30  # a column of more different numbers is not offered as groups


def sources(survey: Survey) -> list[Source]:
    """The scales, then any numbered columns that may be plausible values, then each column."""
    single = [(name,) for name in offered(survey)]
    plausible = [
        family
        for family in _families(survey)
        if len(family) <= MOST_PLAUSIBLE_VALUES and len(survey.table.columns[family[0]].cells) > MOST_NUMBERED_GROUPS
    ]
    return [*single[: len(survey.scales)], *plausible, *single[len(survey.scales) :]]


def replicate_families(survey: Survey) -> list[tuple[str, ...]]:
    """The runs of numbered columns that may be replicate weights, the longest first."""
    return sorted((family for family in _families(survey) if len(family) >= FEWEST_REPLICATES), key=len, reverse=True)


def first_analysis(survey: Survey) -> AnalysisSettings:
    """What a new analysis starts as: the correlation of the first two scales, or the mean of the only one."""
    first, *others = survey.scales
    return (
        AnalysisSettings((first,), ((others[0],),), "correlation") if others else AnalysisSettings((first,), (), "mean")
    )


def revised(stated: AnalysisSettings, **changes: object) -> AnalysisSettings:
    """With these changes, no variable twice, and no reference for a column that is gone."""
    changed = replace(stated, **changes)  # type: ignore[arg-type]
    predictors = tuple(source for source in changed.predictors if source != changed.outcome)
    used = {name for source in (changed.outcome, *predictors) for name in source}
    reference = {name: group for name, group in changed.reference.items() if name in used}
    return replace(changed, predictors=predictors, reference=reference)


def as_kind(stated: AnalysisSettings, kind: Kind, survey: Survey) -> AnalysisSettings:
    """The analysis as another kind, with as many predictors as that takes."""
    takes = METHODS[kind].predictors
    predictors = () if takes == "none" else stated.predictors
    if takes == "one":
        groupings = [(name,) for name in grouping_columns(survey) if (name,) != stated.outcome]
        predictors = (*(source for source in predictors if source in groupings), *groupings)[:1]
    return revised(stated, kind=kind, predictors=predictors)


def _families(survey: Survey) -> list[tuple[str, ...]]:
    """Columns, other than items and times, whose names differ only in their numbers."""
    taken = {*survey.items, *survey.settings.timers}
    by_stem = defaultdict(list)
    for name in survey.table.columns:
        if name not in taken:
            by_stem[re.sub(r"\d+", "#", name)].append(name)
    return [tuple(family) for family in by_stem.values() if len(family) > 1]
