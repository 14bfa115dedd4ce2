"""The results in sentences and as plain data, worded once for the pages, the report and the command line."""

from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from personfit.analysis.accuracy import measured, measured_errors
from personfit.analysis.comparison import slope_bias
from personfit.analysis.fit import ScaleFit
from personfit.analysis.screen import MODEL_NAMES, Screening
from personfit.analysis.survey_model import Judgement
from personfit.analysis.verdicts import expected_errors
from personfit.review.outcome import Outcome
from personfit.survey.survey import Survey
from personfit.wording import counted, percent

WORTH_A_MENTION = 0.005
WHY_PREVALENCES_DIFFER = (
    "The two prevalences differ because the paper's model counts random-looking answers on one scale, honest users "
    "of the end categories included, while the whole-survey model counts people who "
    "are careless throughout, in any pattern."
)
REFERENCES = (
    "Braeken, J., & van Laar, S. (2025). Reducing calibration bias for person fit "
    "assessment by mixture model expansion. "
    "Educational and Psychological Measurement. https://doi.org/10.1177/00131644251364252",
    (
        "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded "
        "scores. Psychometrika Monograph Supplement, 17."
    ),
)


def reading_sentence(survey: Survey) -> str:
    missing = 1 - survey.answered.sum() / survey.codes.size
    extras = {
        "weights": survey.weights is not None,
        "response times": survey.settings.times,
        "attention checks": survey.settings.checks,
    }
    found = " and ".join(name for name, present in extras.items() if present)
    return (
        f"{counted(len(survey), 'respondent')} and {counted(len(survey.items), 'item')} "
        f"in {counted(len(survey.scales), 'scale')}"
        f"{f', with {found}' if found else ''}; {percent(missing, 1)} of the answers are missing."
    )


def scale_sentence(fit: ScaleFit) -> str:
    share, (low, high) = fit.mixture.prevalence, (percent(end, 1) for end in fit.mixture.prevalence_interval)
    if not fit.identified:
        return fit.notes[0]
    if share == 0:
        return (
            f"This scale shows no sign of random answering (95% interval up to {high}), so the mixture equals the GRM."
        )
    bias = slope_bias(fit)
    return (
        f"{percent(share, 1)} answered this scale at random (95% interval {low} to {high}), and ignoring them makes "
        f"the slopes {percent(abs(bias))} too {'low' if bias < 0 else 'high'}."
    )


def power_sentence(judged: Judgement, rates: pd.DataFrame) -> str:
    hits = rates["hit_rate"]
    if not judged.sees_both_directions.any() or hits["straight line"] < 0.5:
        return (
            "These items cannot expose a straight line: rating them all alike may be honest. They would catch "
            f"{percent(hits['random'])} of random responders."
        )
    return (
        f"These items should catch at least {percent(hits.min())} of every pattern, and wrongly flag "
        f"{percent(rates['false_alarms'].sum(), 1)} of attentive people."
    )


def headline(outcome: Outcome) -> str:
    counts, assessed = outcome.counts, int(outcome.result.assessed.sum())
    share = f" ({percent(counts['aberrant'] / assessed, 1)})" if assessed else ""
    more = f", and {counts['undecided']:,} more {'is' if counts['undecided'] == 1 else 'are'} undecided" * bool(
        counts["undecided"]
    )
    found = (
        f"{counts['aberrant']:,} of {counted(assessed, 'respondent')}{share} "
        f"answered in a way that looks careless{more}."
    )
    return " ".join(filter(None, [found, outcome.result.doubt]))


def prevalence_sentence(result: Screening) -> str:
    if result.doubt:
        return "The prevalence of careless answering cannot be estimated from these data."
    if result.prevalence:
        estimate, low, high, unsettled = (percent(share, 1) for share in result.prevalence)
        found = f"The whole-survey model puts the prevalence of careless answering at {estimate}"
        if result.prevalence.unsettled < WORTH_A_MENTION:
            return f"{found} (95% interval {low} to {high})."
        return (
            f"{found}. Another {unsettled} answered in a way that may be careless or honest, which these items "
            f"cannot tell apart, so the 95% interval runs from {low} to {high}."
        )
    return paper_sentence(result) if result.model == "paper" else "Nobody gave enough answers to be assessed."


def paper_sentence(result: Screening) -> str:
    shares = [fit.mixture.prevalence for fit in result.scales.values()]
    flagged = percent(
        float((result.fits.log_odds_by_scale > 0).any(axis=1).sum() / max(np.count_nonzero(result.survey.answered), 1)),
        1,
    )
    if len(shares) == 1:
        return (
            "The paper's model puts the prevalence of random answering at "
            f"{percent(shares[0], 1)}, and flags {flagged} at posterior 0.5."
        )
    span = f"{percent(min(shares), 1)} to {percent(max(shares), 1)}"
    return (
        f"The paper's model puts the prevalence of random answering at {span} by scale, and flags "
        f"{flagged} on at least one at posterior 0.5."
    )


def error_sentences(outcome: Outcome) -> tuple[str, str]:
    """If the model holds, and as measured."""
    wrong, missed = expected_errors(outcome.result.log_odds, outcome.verdicts)
    wrong_share, missed_share = measured_errors(outcome.result.model, outcome.zone)
    return (
        (
            f"If the model holds, expect about {counted(round(wrong), 'wrong flag')} and "
            f"{counted(round(missed), 'careless respondent')} among the typical."
        ),
        f"Real errors are higher. On {measured()['surveys']} surveys with known but imperfect "
        f"labels, {percent(wrong_share)} of those flagged "
        f"at these cut-offs were labelled attentive, and {percent(missed_share)} of "
        "those passed were labelled careless.",
    )


def methods_paragraph(outcome: Outcome) -> str:
    result, zone, flow = outcome.result, outcome.zone, outcome.flow()
    survey = result.survey
    parts = [
        f"We screened {counted(int(result.assessed.sum()), 'respondent')} for careless answering "
        f"on {counted(len(survey.items), 'item')} in "
        f"{counted(len(survey.scales), 'scale')}{'' if survey.weights is None else ', with survey weights'}, "
        f"using personfit {version('personfit')}."
    ]
    if result.is_own_fit:
        parts += [
            (
                "For each scale we fitted the published mixture (Braeken & van Laar, 2025) of a graded response "
                "model (Samejima, 1969) and uniform random answering, by marginal maximum likelihood."
            ),
            paper_sentence(result),
        ]
    if result.whole:
        inputs = "response times, " if result.time_evidence is not None else ""
        source = (
            " from a saved calibration"
            if not result.is_own_fit
            else ", calibrated for each group"
            if "" not in result.whole.models
            else ""
        )
        parts += [
            f"Verdicts came from personfit's whole-survey model{source}, an extension of Braeken and van "
            "Laar's model that has not been peer reviewed. "
            f"It gives each person one class over all scales, and adds {inputs}response style, a "
            "general factor and content-blind answering.",
            prevalence_sentence(result),
        ]
    else:
        parts.append("Verdicts came from each person's largest posterior over the scales.")
    counts = outcome.counts
    undecided = f", and {counts['undecided']:,} others, above {zone.low:g}, as undecided" if counts["undecided"] else ""
    parts.append(
        f"We classed {counted(counts['aberrant'], 'respondent')} with a posterior probability "
        f"above {zone.high:g} as aberrant{undecided}."
    )
    if outcome.log.by_row:
        parts.append(
            f"On review, {flow['Of these, kept on review']:,} of the aberrant were kept, "
            f"{-flow['Others removed on review']:,} others were "
            f"removed; {flow['Of these, with scales blanked']:,} of those kept had some scales blanked."
        )
    parts.append(
        f"In all, {int(outcome.removed.sum()):,} were removed, leaving {flow['Rows in the cleaned data']:,} rows."
    )
    if unassessed := flow["Of these, not assessed"]:
        parts.append(
            f"Of these, {unassessed:,} were not assessed, having too few answers or being "
            "marked as previews, spam or refusals."
        )
    return " ".join(parts)


def versions() -> dict[str, str]:
    return {package: version(package) for package in ("personfit", "numpy", "scipy", "pandas", "numba")}


def summary(outcome: Outcome) -> dict[str, Any]:
    """The contents of `summary.json`."""
    result = outcome.result
    by_group, agreement = result.prevalence_by_group, result.check_agreement(outcome.zone)
    scales: dict[str, dict[str, Any]] = {
        name: {"items": list(scale.items)} for name, scale in result.survey.scales.items()
    }
    for name, fit in (result.scales if result.is_own_fit else {}).items():
        scales[name] |= {
            "prevalence": fit.mixture.prevalence,
            "loglik_grm": fit.grm.log_likelihood,
            "loglik_mixture": fit.mixture.log_likelihood,
            "convergence": str(fit.convergence),
            "notes": fit.notes,
        }
    return {
        "file": result.survey.table.name,
        "model": MODEL_NAMES[result.model],
        "respondents": len(result.survey),
        "gray_zone": [outcome.zone.low, outcome.zone.high],
        "verdicts": outcome.counts,
        "removed": int(outcome.removed.sum()),
        "prevalence": result.prevalence and result.prevalence._asdict(),
        "prevalence_by_group": None if by_group is None else by_group.to_dict("index"),
        "attention_checks": None if agreement is None else agreement.to_dict("index"),
        "convergence": [str(model.convergence) for model in result.whole.models.values()] if result.whole else [],
        "scales": scales,
        "notes": [*filter(None, [result.doubt]), *result.survey.notes, *result.notes],
        "versions": versions(),
    }
