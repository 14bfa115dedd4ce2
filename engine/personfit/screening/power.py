"""Can these items tell? Hit rates and false alarms in data simulated from a fitted model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from personfit.arrays import MISSING, Bools, Codes, Floats
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.likelihood_ratio import log_ratios
from personfit.model.parameters import Parameters
from personfit.model.responses import Questionnaire, Responses
from personfit.screening.screen import Screening
from personfit.simulation import KINDS, draw_careless, draw_gaps, draw_mixture, draw_whole_survey
from personfit.verdict.imagined import imagined_model
from personfit.verdict.judging import judge
from personfit.verdict.verdicts import ABERRANT, GrayZone

SIMULATED_ANSWERS = 200_000
ASSUMED_PREVALENCE = 0.1


@dataclass(frozen=True)
class ScalePower:
    """Log likelihood ratios of simulated persons under the paper's mixture."""

    typical: Floats
    random: Floats

    def rates(self, prevalence: float, cutoff: float = 0.5) -> dict[str, float]:
        bar = logit(cutoff) - logit(prevalence)
        hits = float(np.mean(self.random > bar))
        alarms = float(np.mean(self.typical > bar))
        flagged = prevalence * hits + (1 - prevalence) * alarms
        value = prevalence * hits / flagged if flagged else np.nan
        return {"hit_rate": hits, "false_alarms": alarms, "predictive_value": value}


def scale_power(fit: ScaleFit) -> ScalePower:
    """The log likelihood ratios of typical and of random persons simulated from this scale's mixture."""
    rng = np.random.default_rng(fit.seed)
    mixture = fit.mixture.parameters
    gaps = _gaps_like(fit.scale.codes, rng)
    draws = (draw_mixture(replace(mixture, prevalence=share), len(gaps), rng) for share in (0, 1))
    return ScalePower(*(log_ratios(mixture, np.where(gaps, MISSING, codes)) for codes in draws))


def survey_power(result: Screening, seed: int = 0) -> pd.DataFrame:
    """`pattern_power` of the survey's whole-survey model, with answers missing as they are in the survey."""
    model = result.judge.models[max(result.judge.members, key=lambda group: len(result.judge.members[group]))]
    rng = np.random.default_rng(seed)
    return pattern_power(model.parameters, model.questionnaire, _gaps_like(result.survey.codes, rng), rng)


def pattern_power(
    typical: Parameters, questionnaire: Questionnaire, gaps: Bools, rng: np.random.Generator
) -> pd.DataFrame:
    """By pattern: the share of wholly careless people who are aberrant, and of attentive ones who are called so.

    From answers alone at the default zone, if a tenth were careless in a mix of ways. `gaps` has a row for each
    attentive person to simulate, marking the items that they skip.
    """
    model = imagined_model(questionnaire, typical, ASSUMED_PREVALENCE)
    n_each = len(gaps) // 2
    draws = {
        "attentive": draw_whole_survey(typical, questionnaire.scale_sizes, len(gaps), rng),
        **{kind: draw_careless(kind, n_each, questionnaire.n_categories, rng, typical.guessing) for kind in KINDS},
    }
    codes = np.vstack([np.where(gaps[: len(drawn)], MISSING, drawn) for drawn in draws.values()])
    kinds = np.repeat(list(draws), [len(drawn) for drawn in draws.values()])
    judgement = judge(model, Responses(questionnaire, codes))
    aberrant = judgement.verdicts(GrayZone()) == ABERRANT
    table = {
        "hit_rate": [aberrant[kinds == kind].mean() for kind in KINDS],
        "false_alarms": [np.mean((aberrant & (judgement.pattern == kind))[kinds == "attentive"]) for kind in KINDS],
    }
    return pd.DataFrame(table, pd.Index(KINDS, name="pattern"))


def _gaps_like(codes: Codes, rng: np.random.Generator) -> Bools:
    return draw_gaps(codes, min(max(SIMULATED_ANSWERS // codes.shape[1], 1000), 20_000), rng)
