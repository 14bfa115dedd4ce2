"""Verdicts, the exclusion plan and a reviewer's decisions together: who is in the cleaned data."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Ints
from personfit.caching import computed
from personfit.results.decisions import BLANK, REMOVE, Log
from personfit.results.sources.fieldwork import usual_scorecards
from personfit.results.sources.scorecard import Scorecard
from personfit.screening.exclusions import Exclusions, after_lapse, apply_plan
from personfit.screening.rules import LAPSE, title_of
from personfit.screening.screen import Screening
from personfit.survey.plan import REVIEW, Plan
from personfit.survey.row_kinds import NOUNS
from personfit.survey.settings import Settings
from personfit.verdict.verdicts import ABERRANT, UNDECIDED, VERDICTS, GrayZone

KEPT_ON_REVIEW = "kept on review"


class Step(NamedTuple):
    """On the way from the file's rows to the final sample."""

    key: str  # as in `removed_by`, or `KEPT_ON_REVIEW`
    title: str
    change: int
    left: int


@dataclass(frozen=True)
class Outcome:
    result: Screening
    zone: GrayZone
    log: Log = field(default_factory=Log)
    stated: Settings | None = None  # the settings now, if what follows the fit may have changed since it

    @property
    def settings(self) -> Settings:
        return self.stated or self.result.survey.settings

    @property
    def plan(self) -> Plan:
        return self.settings.plan_in_force

    def under(self, plan: Plan) -> "Outcome":
        """The outcome of another plan, with the same verdicts and decisions."""
        return replace(self, stated=replace(self.settings, plan=plan))

    @computed
    def verdicts(self) -> Ints:
        return self.result.verdicts(self.zone)

    @computed
    def counts(self) -> dict[str, int]:
        return dict(zip(VERDICTS, np.bincount(self.verdicts, minlength=len(VERDICTS)).tolist()))

    @computed
    def respondents(self) -> Bools:
        """Everyone before the plan: all rows but previews, spam, refusals and those under `exclude`."""
        return (self.result.survey.excluded_as == "") | ~self.removed

    @computed
    def by_plan(self) -> Exclusions:
        """What the plan does, before the reviewer's decisions."""
        return apply_plan(self.plan, self.result, self.verdicts)

    @computed
    def removed(self) -> Bools:
        """Who is not in the cleaned data. A reviewer's decision overrides every rule."""
        return np.where(self._decided, self._decisions == REMOVE, self.by_plan.removed)

    @computed
    def removed_by(self) -> np.ndarray:
        """For each row: the kind of row, the first rule that removes it, "review", or "" if it stays."""
        return np.where(self.removed, np.where(self.by_plan.removed, self.by_plan.removed_by, REVIEW), "")

    @computed
    def found_alone(self) -> dict[str, Bools]:
        """For each rule's key, whom it would remove or blank if it were the only rule and nobody had reviewed."""
        return {rule.key: apply_plan(Plan((rule,)), self.result, self.verdicts).found[rule.key] for rule in self.plan}

    @computed
    def lapses_blanked(self) -> Bools:
        """Whose answers after a lapse are empty in the cleaned data."""
        return self.by_plan.blanked & ~self._decided

    @computed
    def blanked_on_review(self) -> Bools:
        return self._decisions == BLANK

    def blanked_item(self, item: str) -> Bools:
        """The rows in which this item is emptied, by a reviewer or after a lapse."""
        return self.log.blanked(len(self.verdicts), [item]) | self._after_lapse.get(item, False)

    def blanked(self, scale: str) -> Bools:
        """The rows in which any item of this scale is emptied."""
        items = self.result.survey.scales[scale].items
        after = [self._after_lapse[item] for item in items if item in self._after_lapse]
        return np.any([self.log.blanked(len(self.verdicts), items), *after], axis=0)

    @computed
    def steps(self) -> list[Step]:
        """Each kind of row that occurs, each rule that removes, and the review if it changed anything."""
        kinds = pd.Series(self.result.survey.excluded_as[self.by_plan.removed]).value_counts()
        changes = [(kind, NOUNS[kind].several.capitalize(), -kinds[kind]) for kind in NOUNS if kind in kinds]
        removing = self.plan.without(LAPSE)
        changes += [(rule.key, title_of(rule), -self.by_plan.found[rule.key].sum()) for rule in removing]
        on_review = [
            (KEPT_ON_REVIEW, "Kept on review", (self.by_plan.removed & ~self.removed).sum()),
            (REVIEW, "Removed on review", -(self.removed & ~self.by_plan.removed).sum()),
        ]
        steps = []
        left = len(self.verdicts)
        for key, title, change in changes + [(key, title, change) for key, title, change in on_review if change]:
            left += int(change)
            steps.append(Step(key, title, int(change), left))
        return steps

    def flow(self) -> pd.Series:
        """From the rows of the file to those of the cleaned data, and what remains among those."""
        kept = ~self.removed
        among_kept = {
            "Of these, aberrant": (kept & (self.verdicts == ABERRANT)).sum(),
            "Of these, undecided": (kept & (self.verdicts == UNDECIDED)).sum(),
            "Of these, not assessed": (kept & ~self.result.assessed).sum(),
            "Of these, with scales blanked": self.blanked_on_review.sum(),
            "Of these, blanked after a lapse": self.lapses_blanked.sum(),
        }
        rows = [
            ("Rows in the file", len(kept)),
            *((step.title, step.change) for step in self.steps),
            ("Rows in the cleaned data", kept.sum()),
            *((title, n) for title, n in among_kept.items() if n),
        ]
        return pd.Series([n for _, n in rows], [title for title, _ in rows], int, "respondents")

    @computed
    def scorecards(self) -> list[Scorecard]:
        """Of the sources and days that are reported."""
        return usual_scorecards(self.result, self.settings)

    def patterns(self) -> pd.DataFrame:
        """How many of the aberrant and the undecided show each pattern."""
        flagged = self.result.verdict_table(self.zone, np.flatnonzero(np.isin(self.verdicts, [UNDECIDED, ABERRANT])))
        patterns = flagged["pattern"].replace("", "none in the answers")
        return pd.crosstab(patterns, flagged["verdict"]).rename_axis(columns=None)

    def persons(self, indices: bool = True) -> pd.DataFrame:
        """The contents of `persons.csv`."""
        result = self.result
        review = {
            "decision": self._decisions,
            "note": self.log.column(len(self.verdicts), "note"),
            "blanked_scales": self.log.column(len(self.verdicts), "blanked"),
            "removed": self.removed,
            "removed_by": self.removed_by,
            "copy_of": result.copies.copy_of(result.survey.ids),
        }
        parts = [result.verdict_table(self.zone), pd.DataFrame(review), result.scores]
        if indices and result.is_own_fit:
            parts += [result.paper_posteriors.add_prefix("paper_posterior_"), result.indices.values]
        return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)

    @computed
    def _decisions(self) -> np.ndarray:
        return self.log.column(len(self.verdicts))

    @computed
    def _decided(self) -> Bools:
        return self._decisions != ""

    @computed
    def _after_lapse(self) -> dict[str, Bools]:
        return after_lapse(self.result, self.lapses_blanked)
