"""The classical indices. This one table defines them for the library, the exports, the pages and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtri

from personfit.arrays import Bools, Floats
from personfit.caching import computed
from personfit.diagnostics import model_free
from personfit.diagnostics.index_inputs import IndexInputs, Norms, Screened
from personfit.diagnostics.model_indices import ratio
from personfit.numerics.runtime import in_waves, slices
from personfit.progress import taking

FALSE_ALARMS = 0.05
SIMULATED_PERSONS = 2000
ANSWERS_AT_A_TIME = 500_000


@dataclass(frozen=True)
class Index:
    label: str
    suspicious: Literal["high", "low"]
    catches: str
    source: str
    blank: str  # when it is undefined
    compute: Callable[[IndexInputs], Floats]
    rule: str = "none in common use"
    rule_cutoff: Callable[[int], float] = lambda n_items: np.nan

    @property
    def sign(self) -> int:
        """The factor that makes high values the suspicious ones."""
        return 1 if self.suspicious == "high" else -1

    def flags(self, values: Floats, cutoff: float) -> Bools:
        """Which values lie past the cut-off, on the suspicious side."""
        return self.sign * values > self.sign * cutoff


def _model_based(
    name: str, label: str, suspicious: Literal["high", "low"], catches: str, source: str, rule: float
) -> dict[str, Index]:
    """Under the plain GRM, and under the mixture's cleaned calibration."""
    blank = "every answer is the most extreme"
    words = f"{'above' if suspicious == 'high' else 'below'} {rule}"

    def index(note: str, sums: str) -> Index:
        return Index(
            label + note, suspicious, catches, source, blank, attrgetter(f"{sums}.{name}"), words, lambda _: rule
        )

    return {name: index("", "under_grm"), f"{name}_cleaned": index(", cleaned", "under_mixture")}


FLAT = "all answers are equal"
INDICES: dict[str, Index] = {
    **_model_based(
        "lz",
        "lz",
        "low",
        "answers that are unlikely at the person's own trait",
        "Drasgow, Levine and Williams (1985)",
        -1.645,
    ),
    **_model_based("lz_star", "lz*", "low", "as lz, corrected for estimating the trait", "Snijders (2001)", -1.645),
    **_model_based(
        "infit", "Infit", "high", "surprises on items near the person's level", "Wright and Masters (1982)", 1.5
    ),
    **_model_based(
        "outfit", "Outfit", "high", "surprises on items far from the person's level", "Wright and Stone (1979)", 1.5
    ),
    "guttman": Index(
        "Guttman errors",
        "high",
        "passing a hard step after failing an easier one",
        "Meijer (1994)",
        "fewer than two answers",
        lambda inputs: inputs.guttman.errors,
    ),
    "guttman_normed": Index(
        "Guttman errors, normed",
        "high",
        "the same, as a share of the most that the score allows",
        "Emons (2008)",
        "fewer than two answers",
        lambda inputs: inputs.guttman.normed,
    ),
    "u3": Index(
        "U3",
        "high",
        "the same, weighing each step by its popularity",
        "van der Flier (1982); Emons (2008)",
        "fewer than two answers",
        lambda inputs: inputs.guttman.u3,
    ),
    "ht": Index(
        "Ht",
        "low",
        "ordering the items unlike everybody else",
        "Sijtsma (1986)",
        FLAT,
        lambda inputs: model_free.scalability(inputs.keyed_codes, inputs.norms.pool, inputs.rows is not None),
        "below 0.22",
        lambda _: 0.22,
    ),
    "longstring": Index(
        "Longest run",
        "high",
        "straight-lining: the same answer many times in a row",
        "Johnson (2005)",
        "no answers",
        lambda inputs: inputs.runs.longest,
        "a run of 10 to 15, by length",
        lambda n: min(max(n // 4, 10), 15) - 0.5,
    ),
    "longstring_mean": Index(
        "Mean run",
        "high",
        "repeating answers throughout",
        "Meade and Craig (2012)",
        "no answers",
        lambda inputs: inputs.runs.mean,
    ),
    "variability": Index(
        "Response variability",
        "low",
        "hardly varying the answers",
        "Dunn et al. (2018)",
        "fewer than two answers",
        lambda inputs: model_free.variability(inputs.given),
    ),
    "mahalanobis": Index(
        "Mahalanobis distance",
        "high",
        "an unusual combination of answers",
        "Meade and Craig (2012)",
        "there are more items than respondents",
        IndexInputs.mahalanobis,
        "chi-square p < .001",
        lambda n: chdtri(n, 0.001),
    ),
    "even_odd": Index(
        "Even-odd inconsistency",
        "high",
        "the two halves of each scale disagree",
        "Johnson (2005)",
        "fewer than three scales, or equal halves throughout",
        lambda inputs: model_free.even_odd([inputs.keyed[:, items] for items in inputs.survey.item_slices]),
        "above 0",
        lambda _: 0.0,
    ),
    "synonyms": Index(
        "Psychometric synonyms",
        "low",
        "disagreeing with oneself on items that go together",
        "Meade and Craig (2012)",
        f"fewer than three item pairs correlate above .6, or {FLAT}",
        lambda inputs: inputs.pair_correlation(1),
        "below 0",
        lambda _: 0.0,
    ),
    "antonyms": Index(
        "Psychometric antonyms",
        "high",
        "agreeing with items that oppose each other",
        "Johnson (2005)",
        f"fewer than three item pairs correlate below -.6, or {FLAT}",
        lambda inputs: inputs.pair_correlation(-1),
        "above 0",
        lambda _: 0.0,
    ),
    "person_total": Index(
        "Person-total correlation",
        "low",
        "an item profile unlike the sample's",
        "Donlon and Fischer (1968)",
        FLAT,
        lambda inputs: model_free.row_correlations(inputs.given, inputs.norms.given_moments.means),
        "below 0",
        lambda _: 0.0,
    ),
    "person_total_keyed": Index(
        "Person-total, keyed",
        "low",
        "the same, with reversed items turned round",
        "Donlon and Fischer (1968)",
        FLAT,
        lambda inputs: model_free.row_correlations(inputs.keyed, inputs.norms.keyed_means),
        "below 0",
        lambda _: 0.0,
    ),
    "seconds_per_item": Index(
        "Seconds per item",
        "low",
        "answering too fast to have read",
        "Huang et al. (2012)",
        "there are no times",
        IndexInputs.seconds_per_item,
        "below 2",
        lambda _: 2.0,
    ),
}
BATTERY = ["mahalanobis", "longstring", "synonyms", "even_odd"]


@dataclass(frozen=True)
class ClassicalIndices:
    result: Screened

    @computed
    def _norms(self) -> Norms:
        return Norms(self.result)

    @computed
    def values(self) -> pd.DataFrame:
        """A column for each index, on the index of the DataFrame that was read; blank where it is undefined."""
        codes = self.result.survey.codes
        with taking(0.3):
            self._norms.residual_sums  # noqa: B018 - first, or one thread would make them while the others wait
        values = np.empty((len(INDICES), len(codes)))

        def fill(rows: slice) -> None:
            inputs = IndexInputs(self._norms, codes[rows], rows)
            values[:, rows] = [index.compute(inputs) for index in INDICES.values()]

        in_waves(fill, slices(len(codes), ANSWERS_AT_A_TIME // codes.shape[1]))
        return pd.DataFrame(values.T, self.result.survey.table.index, list(INDICES), copy=False)

    @property
    def rules(self) -> pd.Series:
        """The literature's cut-offs, where it has any."""
        return pd.Series({key: index.rule_cutoff(len(self.result.survey.items)) for key, index in INDICES.items()})

    @computed
    def table(self) -> pd.DataFrame:
        """A row for each index: its definition, its default `cutoff`, and where that comes from."""
        simulated = IndexInputs(self._norms, self.result.draw_typical(SIMULATED_PERSONS))
        rows = {}
        for (key, index), rule in zip(INDICES.items(), self.rules):
            observed = self.values[key].to_numpy()[self.result.assessed]
            cutoff, origin = _default_cutoff(index, index.compute(simulated), observed, rule)
            rows[key] = {
                "label": index.label,
                "catches": index.catches,
                "suspicious": index.suspicious,
                "cutoff": cutoff,
                "cutoff_from": origin,
                "rule": index.rule,
                "rule_cutoff": rule,
                "n_blank": int(np.isnan(observed).sum()),
                "blank_when": index.blank,
                "source": index.source,
            }
        return pd.DataFrame.from_dict(rows, "index")

    def flags(self, cutoffs: pd.Series | None = None) -> pd.DataFrame:
        """A column for each index: whether an assessed person lies past its cut-off, by default that of `table`."""
        cutoffs = self.table["cutoff"] if cutoffs is None else cutoffs
        flags = {
            key: index.flags(self.values[key].to_numpy(), cutoffs[key]) & self.result.assessed
            for key, index in INDICES.items()
        }
        return pd.DataFrame(flags, self.values.index)

    def battery(self) -> Bools:
        """Whom the usual screen flags: any of four indices past the literature's rule."""
        return self.flags(self.rules)[BATTERY].any(axis=1).to_numpy()

    def overlap(self, aberrant: Bools, cutoffs: pd.Series | None = None) -> pd.DataFrame:
        """For each index with any value: how many it flags with and without the verdict, and their agreement."""
        flags = self.flags(cutoffs).loc[:, self.values.notna().any()]
        both = flags[aberrant].sum()
        table = pd.DataFrame({"both": both, "index only": flags.sum() - both, "verdict only": aberrant.sum() - both})
        return table.assign(agreement=ratio(both.to_numpy(), table.sum(axis=1).to_numpy()))

    def suspicion(self) -> pd.DataFrame:
        """The verdict's log odds and every index, turned so that high is suspicious, under their labels."""
        turned = {index.label: index.sign * self.values[key].to_numpy() for key, index in INDICES.items()}
        return pd.DataFrame({"Verdict": self.result.log_odds, **turned}, self.values.index).dropna(axis=1, how="all")


def _default_cutoff(index: Index, simulated: Floats, observed: Floats, rule: float) -> tuple[float, str]:
    """The value that flags 5% of the simulated typical persons, or else the literature's; and which it is.

    A small sample takes for impossible whatever nobody in it did, such as failing its easiest item. Simulated persons
    do such things, and then lie beyond every real one: the simulation does not describe that sample.
    """
    suspicion = pd.Series(index.sign * simulated).quantile(1 - FALSE_ALARMS, "nearest")
    is_within_reach = (index.sign * observed >= suspicion).any()
    if np.isnan(suspicion) or not (is_within_reach or np.isnan(rule)):
        return rule, "the literature"
    return index.sign * suspicion, "simulation"
