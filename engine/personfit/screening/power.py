"""Can these items tell? Hit rates and false alarms in data simulated from a fitted model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import MISSING, Bools, Codes, Floats, consecutive
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.likelihood_ratio import log_ratios
from personfit.model.careless import even_composition
from personfit.model.parameters import Parameters
from personfit.model.posterior import rescore
from personfit.simulation import KINDS, draw_careless, draw_gaps, draw_mixture, draw_whole_survey
from personfit.verdict.habits import describe_patterns
from personfit.verdict.judgement import Judgement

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
    rng, answers = np.random.default_rng(seed), judged.respondents.answers
    gaps = _gaps_like(np.hstack([codes for codes, _ in answers]), rng)
    return pattern_power(judged.model.parameters, [codes.shape[1] for codes, _ in answers], gaps, rng)


def pattern_power(fitted: Parameters, sizes: list[int], gaps: Bools, rng: np.random.Generator) -> pd.DataFrame:
    """`gaps` has a row for each typical person to simulate, marking the items that they skip."""
    fitted = replace(fitted, prevalence=ASSUMED_PREVALENCE, composition=even_composition(0.3))
    n_categories = fitted.items.n_categories

    def flags_and_patterns(codes: Codes) -> tuple[Bools, np.ndarray]:
        codes = np.where(gaps[: len(codes)], MISSING, codes)
        scales = [(codes[:, items], n_categories[items]) for items in consecutive(sizes)]
        return rescore(fitted, scales)[1] > -logit(ASSUMED_PREVALENCE), describe_patterns(scales)

    alarms, patterns = flags_and_patterns(draw_whole_survey(fitted, sizes, len(gaps), rng))
    draws = [draw_careless(kind, len(gaps) // 2, n_categories, rng, fitted.guessing) for kind in KINDS]
    table = {
        "hit_rate": [flags_and_patterns(codes)[0].mean() for codes in draws],
        "false_alarms": [np.mean(alarms & (patterns == kind)) for kind in range(len(KINDS))],
    }
    return pd.DataFrame(table, pd.Index(KINDS, name="pattern"))


def _gaps_like(codes: Codes, rng: np.random.Generator) -> Bools:
    return draw_gaps(codes, min(max(SIMULATED_ANSWERS // codes.shape[1], 1000), 20_000), rng)
