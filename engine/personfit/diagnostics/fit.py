"""`pf.fit`: the GRM and the mixture for one scale, side by side."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, expit

from personfit.arrays import Floats
from personfit.caching import computed
from personfit.diagnostics.fitted_model import FittedModel
from personfit.diagnostics.likelihood_ratio import ratio_cutoffs
from personfit.diagnostics.model_indices import sums_at_best_trait
from personfit.diagnostics.robustness import FlipSearch, nearest_other
from personfit.diagnostics.scale_data import ScaleData
from personfit.diagnostics.scale_notes import item_notes
from personfit.errors import InputError
from personfit.model.estimation import Convergence
from personfit.model.mixture import Pair, fit_pair
from personfit.model.parameters import Parameters
from personfit.progress import tracked
from personfit.survey.column import Answer, Column
from personfit.survey.scale import Scale, check_fittable, scale_of
from personfit.survey.weights import weights_of

STARTS = 3


class RatioTest(NamedTuple):
    statistic: float
    p_value: float


@dataclass(frozen=True)
class ScaleFit:
    """Person tables, standard errors and notes are computed on first use."""

    data: ScaleData = field(repr=False)
    grm: FittedModel
    mixture: FittedModel
    convergence: Convergence
    log_odds: Floats = field(repr=False)  # NaN for a row without answers
    seed: int = 0

    @property
    def scale(self) -> Scale:
        return self.data.scale

    @property
    def posterior(self) -> pd.Series:
        """The probability that each person answered at random."""
        return pd.Series(expit(self.log_odds), self.data.index, name="posterior")

    @property
    def log_ratios(self) -> Floats:
        """Each person's log likelihood ratio of random answering to the mixture's typical class."""
        posterior = self.mixture.posterior
        return (posterior.if_careless - posterior.if_typical)[self.data.sample.case_of]

    @computed
    def ratio_test(self) -> RatioTest:
        """The test of prevalence 0, against the 50:50 mixture of chi-square(0) and chi-square(1).

        NaN where the model is not identified.
        """
        if not self.identified:
            return RatioTest(np.nan, np.nan)
        gain = max(self.mixture.log_likelihood - self.grm.log_likelihood, 0.0)
        statistic = 2 * gain / self.mixture.design_effect
        return RatioTest(statistic, float(chdtrc(1, statistic) / 2) if statistic > 0 else 1.0)

    @property
    def identified(self) -> bool:
        return self.data.identification_problem is None

    @computed
    def notes(self) -> list[str]:
        """Sentences on whatever limits the fit, the gravest first."""
        notes = [problem] if (problem := self.data.identification_problem) else []
        if not self.convergence.converged or (self.convergence.starts > 1 and not self.convergence.replicated):
            notes.append(str(self.convergence))
        return notes + item_notes(self.scale, self.grm.items, self.mixture.items)

    @computed
    def persons(self) -> pd.DataFrame:
        """A row for each person, on the answers' index: posterior, trait, lz and the traditional ratio."""
        sample = self.data.sample
        grm = self.grm
        theta, theta_se = self.mixture.posterior.typical.trait(0)
        theta_grm, theta_grm_se = grm.posterior.typical.trait(0)
        theta_ml, sums = sums_at_best_trait(grm.items, sample.scales[0].codes)
        by_case = {
            "theta": theta,
            "theta_se": theta_se,
            "theta_grm": theta_grm,
            "theta_grm_se": theta_grm_se,
            "theta_ml": theta_ml,
            "lz": sums.lz,
            "lz_star": sums.lz_star,
            "log_likelihood_grm": grm.posterior.if_typical,
            "log_lr": grm.posterior.if_careless - grm.posterior.if_typical,
        }
        table = pd.DataFrame(
            {
                "posterior": expit(self.log_odds),
                "log_odds": self.log_odds,
                **{name: values[sample.case_of] for name, values in by_case.items()},
                "log_lr_cutoff": ratio_cutoffs(grm.parameters, self.scale.codes, self.seed),
            }
        )
        table[self.scale.answered == 0] = np.nan
        table = table.assign(lr_flag=table["log_lr"] > table["log_lr_cutoff"], answered=self.scale.answered)
        return table.set_axis(self.data.index)

    def robustness(self, rows: Sequence[Hashable] | None = None) -> pd.DataFrame:
        """How far these rows (labels of the index; all by default) are from the other side of posterior 0.5.

        `flip_min` to `flip_max`: the fewest answers that must change; a range where the search was cut off.
        `nearest`: the Hamming distance to the nearest observed pattern of the other class.
        """
        everyone = pd.Series(np.arange(len(self.log_odds)), self.data.index)
        asked = everyone if rows is None else everyone.loc[list(rows)]
        patterns = self.data.sample.scales[0].codes
        flip = FlipSearch(self.mixture.parameters)
        cases, case_asked = np.unique(self.data.sample.case_of[asked.to_numpy()], return_inverse=True)
        flips = np.reshape([flip(patterns[case]) for case in tracked(cases.tolist())], (-1, 2))
        distances = np.column_stack([flips, nearest_other(patterns, self.mixture.posterior.log_odds > 0, cases)])
        return pd.DataFrame(distances[case_asked], asked.index, ["flip_min", "flip_max", "nearest"])


def fit(
    answers: pd.DataFrame | ArrayLike,
    categories: Sequence[Answer] | Mapping[Any, Sequence[Answer]] | None = None,
    weights: ArrayLike | None = None,
    *,
    reverse: Collection[Hashable] | None = None,
    missing: Collection[Answer] | Answer = (),
    cluster: ArrayLike | None = None,
    starts: int = STARTS,
    seed: int = 0,
) -> ScaleFit:
    """The GRM and its mixture with random responders, fitted to one scale.

    answers: a row for each person and a column for each item; NaN is missing.
    categories: those offered, in order: one list, or a mapping from item to list. Inferred if left out.
    weights, cluster: one for each row. A Series is matched to the answers by its index.
    reverse: the reverse-worded items. They orient the trait; the answers need no recoding.
    missing: further codes that mean no answer.
    starts: how many starting points the mixture is fitted from.
    """
    if np.ndim(answers) != 2:
        raise InputError("The answers must be a table, with a row for each person and a column for each item.")
    frame = answers if isinstance(answers, pd.DataFrame) else pd.DataFrame(answers)
    if isinstance(categories, Mapping):
        categories = {str(item): offered for item, offered in categories.items()}
    reverse = [reverse] if isinstance(reverse, str) else reverse
    missing = [missing] if isinstance(missing, str | int | float) else missing
    keys = None if reverse is None else [str(item) for item in reverse]
    scale = scale_of("answers", [Column.of(*named) for named in frame.items()], categories, keys, missing)
    return fit_scale(
        ScaleData(
            scale,
            frame.index,
            None if weights is None else weights_of(_beside(frame, weights, "weights"), scale.answered > 0),
            None if cluster is None else _beside(frame, cluster, "cluster").groups(),
        ),
        starts,
        seed,
    )


def fit_scale(data: ScaleData, starts: int = STARTS, seed: int = 0) -> ScaleFit:
    """Both models, fitted to a scale that has been read."""
    scale = data.scale
    check_fittable(scale, data.weights)
    check_starts(starts)
    pair = fit_pair(scale.codes, scale.n_categories, data.weights, scale.reverse, starts, seed, scale.guessing)
    return scale_fit_of(data, pair, seed)


def check_starts(starts: int) -> None:
    """Raises `InputError` unless there is a starting point."""
    if starts < 1:
        raise InputError("`starts` must be at least 1.")


def scale_fit_of(data: ScaleData, pair: Pair, seed: int) -> ScaleFit:
    """The two models' estimates, labelled and joined to their data."""
    scale = data.scale

    def model(parameters: Parameters, log_likelihood: float, extra: int) -> FittedModel:
        n_parameters = int(scale.n_categories.sum()) + extra
        return FittedModel(parameters.items, scale.items, data, log_likelihood, parameters.prevalence, n_parameters)

    return ScaleFit(
        data,
        model(pair.grm, pair.grm_log_likelihood, 0),
        model(pair.mixture, pair.mixture_log_likelihood, 1),
        pair.convergence,
        np.where(scale.answered > 0, pair.log_odds, np.nan),
        seed,
    )


def _beside(frame: pd.DataFrame, values: ArrayLike, role: str) -> Column:
    if np.shape(values) != (len(frame),):
        raise InputError(f"`{role}` must have one value for each of the {len(frame)} rows of answers.")
    if not isinstance(values, pd.Series):
        return Column.of(role, np.asarray(values))
    if not values.index.equals(frame.index) and values.index.is_unique and frame.index.isin(values.index).all():
        values = values.reindex(frame.index)
    return Column.of(getattr(values, "name", None) or role, values)
