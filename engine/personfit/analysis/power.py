"""Can these items tell? Hit rates and false alarms in data simulated from a fitted model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.analysis.fit import ScaleFit
from personfit.analysis.survey_model import Judgement
from personfit.arrays import MISSING, Codes, Floats
from personfit.models.careless import even_composition
from personfit.models.posterior import posterior_of
from personfit.models.sample import sample_of
from personfit.persons.likelihood_ratio import log_ratios
from personfit.persons.patterns import describe_patterns
from personfit.simulation import KINDS, draw_careless, draw_mixture, draw_whole_survey

SIMULATED_ANSWERS = 200_000
ASSUMED_PREVALENCE = 0.1


@dataclass(frozen=True)
class ScalePower:
    """Log likelihood ratios of simulated persons under the paper's mixture."""

    typical: Floats
    random: Floats

    def rates(self, prevalence: float, cutoff: float = 0.5) -> dict[str, float]:
        bar = logit(cutoff) - logit(prevalence)
        hits, alarms = float(np.mean(self.random > bar)), float(np.mean(self.typical > bar))
        flagged = prevalence * hits + (1 - prevalence) * alarms
        value = prevalence * hits / flagged if flagged else np.nan
        return {"hit_rate": hits, "false_alarms": alarms, "predictive_value": value}


def scale_power(fit: ScaleFit) -> ScalePower:
    rng, mixture = np.random.default_rng(fit.seed), fit.mixture.parameters
    gaps = _gaps_like(fit.scale.codes, rng)
    draws = (draw_mixture(replace(mixture, prevalence=share), len(gaps), rng) for share in (0, 1))
    return ScalePower(*(log_ratios(mixture, np.where(gaps, MISSING, codes)) for codes in draws))


def survey_power(judged: Judgement, seed: int = 0) -> pd.DataFrame:
    """For each pattern, from answers alone at posterior 0.5, if a tenth were careless in a mix of ways."""
    rng, survey, slices = np.random.default_rng(seed), judged.respondents.survey, judged.sample.item_slices
    fitted = replace(judged.model.parameters, prevalence=ASSUMED_PREVALENCE, composition=even_composition(0.3))
    gaps = _gaps_like(np.hstack([codes for codes, _ in judged.respondents.answers]), rng)

    def flags_and_patterns(codes: Codes) -> tuple[np.ndarray, np.ndarray]:
        codes = np.where(gaps[: len(codes)], MISSING, codes)
        scales = [(codes[:, items], survey.n_categories[items]) for items in slices]
        sample = sample_of(scales)
        return posterior_of(fitted, sample).log_odds[sample.case_of] > 0, describe_patterns(scales)

    sizes = [items.stop - items.start for items in slices]
    alarms, patterns = flags_and_patterns(draw_whole_survey(fitted, sizes, len(gaps), rng))
    draws = [draw_careless(kind, len(gaps) // 2, survey.n_categories, rng, fitted.guessing) for kind in KINDS]
    return pd.DataFrame(
        {
            "hit_rate": [flags_and_patterns(codes)[0].mean() for codes in draws],
            "false_alarms": [np.mean(alarms & (patterns == kind)) for kind in range(len(KINDS))],
        },
        pd.Index(KINDS, name="pattern"),
    )


def _gaps_like(codes: Codes, rng: np.random.Generator) -> np.ndarray:
    """Sets of missing items, drawn from those of the persons with any answer."""
    gaps = codes == MISSING
    gaps = gaps[~gaps.all(axis=1)]
    ranked = np.argsort(gaps.sum(axis=1), kind="stable")
    return gaps[rng.choice(ranked, min(max(SIMULATED_ANSWERS // codes.shape[1], 1000), 20_000))]
