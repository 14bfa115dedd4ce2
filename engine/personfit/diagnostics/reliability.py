"""Bell's (1982) analysis of one scale: a Rasch fit, person response curves, and his three tables."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import MISSING, Bools, Codes, Ints, turned
from personfit.caching import computed
from personfit.diagnostics import response_curves as curves
from personfit.diagnostics.model_indices import residual_sums
from personfit.diagnostics.rasch import Rasch, fit_rasch
from personfit.numerics.patterns import collapse
from personfit.survey.scale import Scale
from personfit.survey.structure import varimax

MEASURES = {
    "score": "Raw score",
    "point_biserial": "Point biserial",
    "biserial": "Personal biserial",
    "location": "Curve location",
    "slope": "Curve slope",
    "isotonic_r": "Isotonic R",
    "isotonic_location": "Isotonic location",
    "isotonic_slope": "Isotonic slope",
    "logit_ability": "Logit ability",
    "ability": "Rasch ability",
    "ability_se": "Rasch error",
    "rasch_fit": "Rasch fit",
}
ORDERS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "Worst fit first": lambda persons: -persons[["rasch_fit", "infit_t"]].max(axis=1),
    "Most regular first": lambda persons: persons[["rasch_fit", "infit_t"]].min(axis=1),
    "Flattest curve first": lambda persons: persons["biserial"],
    "Highest ability first": lambda persons: -persons["ability"],
    "Lowest ability first": lambda persons: persons["ability"],
}
LIKE_FIT = ["slope", "biserial", "point_biserial"]
FARTHEST_LOCATION = 5.0
EXTREME_FIT = 3.0  # Bell dropped eight persons for "extreme errors of fit" and gives no limit
LARGE_MEAN_SQUARE = 2.0  # twice the noise that the model expects

# Bell's Tables I to III, from 319 students and 40 items, in the order of MEASURES.
BELL_MEANS = (21.21, 0.29, 0.37, 0.05, 0.43, 0.85, 0.07, 1.75, 0.26, 0.13, 0.35, 0.09)
BELL_SDS = (5.86, 0.14, 0.19, 1.38, 0.26, 0.07, 0.45, 0.47, 0.20, 0.70, 0.02, 0.88)
BELL_CORRELATIONS = (
    *(32, 37, 78, 38, 37, 97, 42, 99, 99, 38, -17),
    *(99, 25, 94, 46, 31, 42, 31, 32, -6, -91),
    *(28, 97, 43, 38, 39, 37, 39, 0, -90),
    *(26, 38, 74, 40, 78, 76, 30, -12),
    *(42, 37, 37, 37, 39, 3, -84),
    *(30, 91, 37, 31, -6, -42),
    *(34, 96, 99, 35, -17),
    *(42, 37, 6, -36),
    *(98, 32, -15),
    *(40, -18),
    -3,
)
BELL_COMMUNALITIES = (0.98, 0.98, 0.99, 0.70, 0.96, 0.90, 0.96, 0.84, 0.95, 0.98, 0.56, 0.93)
BELL_MAJOR_LOADINGS = {
    "location": {"score": 0.95, "location": 0.81, "isotonic_location": 0.94, "logit_ability": 0.94, "ability": 0.96},
    "slope": {"point_biserial": 0.97, "biserial": 0.97, "slope": 0.95, "rasch_fit": -0.95},
    "isotonic": {"isotonic_r": 0.81, "isotonic_slope": 0.76},
}


@dataclass(frozen=True)
class PersonReliability:
    """A rating scale is analysed over its item steps, with the reversed items turned round."""

    scale: Scale
    keys: Bools
    index: pd.Index

    @property
    def is_test(self) -> bool:
        return bool(self.scale.n_categories.max() == 2)

    @computed
    def steps(self) -> Codes:
        """(persons, steps): passed or not, with the reversed items turned round."""
        codes = self.scale.codes
        n_categories = self.scale.n_categories
        return curves.item_steps(turned(codes, n_categories, self.keys), n_categories)

    @computed
    def step_names(self) -> list[str]:
        if self.is_test:
            return list(self.scale.items)
        return [
            f"{item}, step {step}" for item, k in zip(self.scale.items, self.scale.n_categories) for step in range(1, k)
        ]

    @computed
    def rasch(self) -> Rasch:
        return fit_rasch(self.steps)

    @property
    def items(self) -> pd.DataFrame:
        """A row for each item or step: its difficulty and error, and whether everybody did alike."""
        rasch = self.rasch
        return pd.DataFrame(
            {"difficulty": rasch.difficulty, "se": rasch.difficulty_se, "constant": rasch.extreme_items},
            pd.Index(self.step_names, name="item"),
        )

    @computed
    def persons(self) -> pd.DataFrame:
        """Bell's twelve measures, the usual Rasch fit statistics, the syndrome, and why a measure is blank."""
        _, pattern_of = collapse(self.scale.codes, self.scale.n_categories)
        _, first, counts = np.unique(pattern_of, return_index=True, return_counts=True)
        return self._measures(first, counts).take(pattern_of).set_axis(self.index)

    def _measures(self, rows: Ints, counts: Ints) -> pd.DataFrame:
        """For one row of each answer pattern."""
        rasch = self.rasch
        steps = self.steps[rows]
        answered = self.scale.answered[rows] > 0
        ability = np.where(rasch.extreme_persons, np.nan, rasch.ability)[rows]
        fitted = np.where(rasch.extreme_items, MISSING, steps).astype(np.int8)
        fit = curves.rasch_fit(fitted, counts, ability, rasch.difficulty)
        sums = residual_sums(rasch.items, fitted, ability)
        table = pd.DataFrame(
            {**curves.curve_measures(steps, counts, rasch.difficulty), **fit, "lz": sums.lz, "lz_star": sums.lz_star}
        )
        table.loc[np.isnan(ability), list(fit)] = np.nan
        table = table.assign(
            score=np.where(answered, (steps == 1).sum(axis=1), np.nan),
            ability=rasch.ability[rows],
            ability_se=rasch.ability_se[rows],
        )
        syndromes = curves.syndromes(
            fitted, ability, rasch.difficulty, table["rasch_fit"].to_numpy(), table["infit_t"].to_numpy()
        )
        reasons = {
            "no answers": ~answered,
            "a perfect or zero score has no curve": rasch.extreme_persons[rows],
            "the biserial reaches 1, so the slope is infinite": table["biserial"].abs() >= 1,
            "too few answers, or a curve that does not fall": table[list(MEASURES)].isna().any(axis=1),
        }
        others = [name for name in table if name not in MEASURES]
        return table[[*MEASURES, *others]].assign(
            syndrome=syndromes,
            blank_reason=np.select(list(reasons.values()), list(reasons), ""),
        )

    def describe(self, row: int) -> str:
        """One or two sentences on the fit of the person at this position, and on why any measure is blank."""
        person = self.persons.iloc[row]
        blanks = person["blank_reason"] and f"Some measures are blank: {person['blank_reason']}."
        return " ".join(filter(None, [_fit_in_words(person), blanks]))

    def in_order(self, order: str) -> Ints:
        """Everybody's position in one of the `ORDERS`. Those who lack its measure come last."""
        return np.argsort(ORDERS[order](self.persons).to_numpy(), kind="stable")

    def fitted_curves(self, row: int) -> pd.DataFrame:
        """The chance of passing along the items' difficulty, a column for the plain and for the isotonic curve."""
        person = self.persons.iloc[row]
        answered = self.curve(row)["difficulty"]
        difficulty = np.linspace(answered.min(), answered.max(), 80)
        # Location and slope are in standard units of the items' difficulty.
        standard = (difficulty - answered.mean()) / (answered.std() or 1)
        chances = {
            name: expit(curves.D * person[f"{prefix}slope"] * (person[f"{prefix}location"] - standard))
            for name, prefix in (("Curve", ""), ("Isotonic curve", "isotonic_"))
        }
        return pd.DataFrame(chances, pd.Index(difficulty, name="difficulty"))

    def curve(self, row: int) -> pd.DataFrame:
        """One person's answers and isotonic curve, from the easiest item to the hardest."""
        steps = self.steps[[row]]
        difficulty = self.rasch.difficulty
        table = {
            "item": self.step_names,
            "difficulty": difficulty,
            "right": steps[0],
            "isotonic": curves.isotonic_curves(steps, difficulty)[0],
        }
        return pd.DataFrame(table)[steps[0] != MISSING].sort_values("difficulty")

    def analysed(self, exclude: bool) -> pd.DataFrame:
        """The twelve measures; with `exclude`, without the persons whom Bell's rule drops."""
        table = self.persons[list(MEASURES)].dropna(subset="score")
        is_kept = (table["location"].abs() <= FARTHEST_LOCATION) & (table["rasch_fit"].abs() <= EXTREME_FIT)
        return table[is_kept] if exclude else table

    def means(self, exclude: bool = True) -> pd.DataFrame:
        """Bell's Table I: each measure's mean and SD beside his."""
        table = self.analysed(exclude)
        columns = {
            "mean": table.mean(),
            "SD": table.std(),
            "blank": table.isna().sum(),
            "Bell's mean": BELL_MEANS,
            "Bell's SD": BELL_SDS,
        }
        return pd.DataFrame(columns).rename(MEASURES)

    def correlations(self, exclude: bool = True) -> pd.DataFrame:
        """Bell's Table II: these data above the diagonal, Bell's below."""
        matrix = self._correlations[exclude].to_numpy(copy=True)
        matrix.T[np.triu_indices(len(MEASURES), 1)] = np.array(BELL_CORRELATIONS) / 100
        return pd.DataFrame(matrix, list(MEASURES.values()), list(MEASURES.values()))

    def fit_correlations(self, exclude: bool = True) -> pd.DataFrame:
        """Bell's main finding: Rasch fit against the curve's slope and the two biserials.

        A slope grows without bound as the biserial nears 1, and a few such persons weaken all but the ranks.
        """
        matrix = self.correlations(exclude)
        fit = MEASURES["rasch_fit"]
        names = [MEASURES[key] for key in LIKE_FIT]
        ranked = self._rank_correlations[exclude].rename(MEASURES)
        return pd.DataFrame({"these data": matrix.loc[names, fit], "by ranks": ranked, "Bell": matrix.loc[fit, names]})

    def components(self, exclude: bool = True) -> pd.DataFrame:
        """Bell's Table III: principal components with eigenvalues above 1, after varimax rotation."""
        values, vectors = np.linalg.eigh(self._correlations[exclude].fillna(0).to_numpy())
        kept = values > min(1, values[-1] - 1e-9)
        loadings = varimax(vectors[:, kept] * np.sqrt(np.abs(values[kept])))
        loadings = (loadings * np.where(loadings.sum(axis=0) < 0, -1, 1))[:, np.argsort(-(loadings**2).sum(axis=0))]
        table = pd.DataFrame(loadings, list(MEASURES), [f"component {at + 1}" for at in range(kept.sum())])
        table["communality"] = (loadings**2).sum(axis=1)
        bell = {f"Bell's {name}": pd.Series(major) for name, major in BELL_MAJOR_LOADINGS.items()}
        return table.assign(**bell, **{"Bell's communality": BELL_COMMUNALITIES}).rename(MEASURES)

    @computed
    def _correlations(self) -> dict[bool, pd.DataFrame]:
        return {exclude: self.analysed(exclude).corr() for exclude in (True, False)}

    @computed
    def _rank_correlations(self) -> dict[bool, pd.Series]:
        tables = {exclude: self.analysed(exclude)[["rasch_fit", *LIKE_FIT]] for exclude in (True, False)}
        return {exclude: table.corr("spearman")["rasch_fit"][LIKE_FIT] for exclude, table in tables.items()}


def _fit_in_words(person: pd.Series) -> str:
    """All is called well only if neither the tests, nor the curve, nor the mean squares say otherwise."""
    if np.isnan(person["rasch_fit"]):
        return ""
    is_flat = person["point_biserial"] <= 0
    flat = "The curve does not fall: hard items are passed as often as easy ones, or more." if is_flat else ""
    if person["syndrome"]:
        return f"{curves.SYNDROMES[person['syndrome']]} {flat}".strip()
    if is_flat:
        return f"{flat} With these items, chance could do that."
    if max(person["outfit"], person["infit"]) > LARGE_MEAN_SQUARE:
        return "Some answers are surprising, but too few to show a misfit."
    return "The misses and passes fall about where they should."
