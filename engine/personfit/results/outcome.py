"""Verdicts and decisions together: who is in the cleaned data."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from personfit.arrays import Bools, Ints
from personfit.caching import computed
from personfit.results.decisions import BLANK, Log
from personfit.screening.screen import Screening
from personfit.verdict.verdicts import ABERRANT, UNDECIDED, VERDICTS, GrayZone


@dataclass(frozen=True)
class Outcome:
    result: Screening
    zone: GrayZone
    log: Log = field(default_factory=Log)

    @computed
    def verdicts(self) -> Ints:
        return self.result.verdicts(self.zone)

    @computed
    def counts(self) -> dict[str, int]:
        return dict(zip(VERDICTS, np.bincount(self.verdicts, minlength=len(VERDICTS)).tolist()))

    @computed
    def removed(self) -> Bools:
        return self.log.removed(self.verdicts)

    def blanked(self, scale: str) -> Bools:
        return self.log.blanked(len(self.verdicts), self.result.survey.scales[scale].items)

    def flow(self) -> pd.Series:
        """From the rows of the file to those of the cleaned data."""
        aberrant = self.verdicts == ABERRANT
        steps = {
            "Rows in the file": len(aberrant),
            "Aberrant by the model": -aberrant.sum(),
            "Of these, kept on review": (aberrant & ~self.removed).sum(),
            "Others removed on review": -(~aberrant & self.removed).sum(),
            "Rows in the cleaned data": (~self.removed).sum(),
            "Of these, undecided": (~self.removed & (self.verdicts == UNDECIDED)).sum(),
            "Of these, not assessed": (~self.removed & ~self.result.assessed).sum(),
            "Of these, with scales blanked": sum(entry.action == BLANK for entry in self.log.by_row.values()),
        }
        return pd.Series(steps, name="respondents", dtype=int)

    @computed
    def held_back(self) -> pd.Series:
        """How many are above the gray zone and still undecided, for each reason."""
        rows = np.flatnonzero(self.zone.holds_back(self.result.log_odds, self.verdicts))
        return self.result.verdict_table(self.zone, rows)["reason"].value_counts()

    def patterns(self) -> pd.DataFrame:
        flagged = self.result.verdict_table(self.zone, np.flatnonzero(np.isin(self.verdicts, [UNDECIDED, ABERRANT])))
        return pd.crosstab(flagged["pattern"], flagged["verdict"]).rename_axis(columns=None)

    def persons(self, indices: bool = True) -> pd.DataFrame:
        """The contents of `persons.csv`."""
        result, n = self.result, len(self.verdicts)
        review = pd.DataFrame(
            {"decision": self.log.column(n), "note": self.log.column(n, "note"), "removed": self.removed}
        )
        parts = [result.verdict_table(self.zone), review, result.scores]
        if indices and result.is_own_fit:
            parts += [result.paper_posteriors.add_prefix("paper_posterior_"), result.indices.values]
        return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
