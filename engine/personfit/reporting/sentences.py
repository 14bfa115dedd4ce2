"""The results in sentences, worded once for the pages, the report and the command line."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from personfit.diagnostics.comparison import slope_bias
from personfit.diagnostics.deciding_model import WHOLE_SURVEY
from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.indices import INDICES
from personfit.diagnostics.landscape import Bootstrap
from personfit.reporting.fieldwork import copies_sentence
from personfit.results.outcome import Outcome
from personfit.screening.accuracy import carried_over, measured_rates
from personfit.screening.screen import Screening
from personfit.survey.survey import Survey
from personfit.verdict.verdicts import GrayZone, expected_errors
from personfit.wording import counted, joined, p_value, percent

MODELS_IN_WORDS = {"GRM": "the GRM", "Mixture": "the mixture", WHOLE_SURVEY: "the whole-survey model"}
WHY_PREVALENCES_DIFFER = (
    "The two prevalences differ because the paper's model counts random-looking answers on one scale, honest users "
    "of the end categories included, while the whole-survey model counts people who "
    "are careless throughout, in any pattern."
)
ABOUT_LAPSES = (
    "A probable lapse over a third of the answers makes a person at least undecided at the default gray zone, and "
    "alone it removes nobody. A lapse needs eight answers to show, and late scales that the model fits badly can look "
    "like one."
)


def reading_sentence(survey: Survey) -> str:
    """What was read: the numbers of respondents, items and scales, and the share missing."""
    missing = 1 - survey.answered.sum() / max(survey.codes[survey.excluded == ""].size, 1)
    share = percent(missing, 1) if missing else "none"
    extras = {
        "weights": survey.weights is not None,
        "response times": survey.settings.times,
        "attention checks": survey.settings.checks,
    }
    found = joined([name for name, present in extras.items() if present])
    n_others = int((survey.excluded != "").sum())
    others = f" (besides {counted(n_others, 'row')} set aside)" if n_others else ""
    return (
        f"{counted(len(survey) - n_others, 'respondent')}{others} and {counted(len(survey.items), 'item')} "
        f"in {counted(len(survey.scales), 'scale')}"
        f"{f', with {found}' if found else ''}; {share} of the answers are missing."
    )


def scale_sentence(fit: ScaleFit) -> str:
    """A scale's prevalence of random answering, and the bias that it gives the slopes."""
    share = fit.mixture.prevalence
    low, high = (percent(end, 1) for end in fit.mixture.prevalence_interval)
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


def ratio_sentence(fit: ScaleFit) -> str:
    """The likelihood ratio test of no random responders."""
    statistic, p = fit.ratio_test
    effect = fit.mixture.design_effect
    scaled = "" if effect == 1 else f", or {statistic:,.1f} after allowing for weights and clusters"
    return f"Test of no random responders: likelihood ratio {statistic * effect:,.1f}{scaled}; {p_value(p)}."


def bootstrap_sentence(bootstrap: Bootstrap) -> str:
    """The mixture's gain in log-likelihood, against the bootstrap's gains."""
    than = (
        "more than data without random responders would"
        if bootstrap.p_value < 0.05
        else "as data without random responders may"
    )
    return (
        f"These data gain {bootstrap.gain:z,.1f} in log-likelihood from the mixture, {than} "
        f"(bootstrap {p_value(bootstrap.p_value)})."
    )


def profile_sentence(fit: ScaleFit) -> str:
    """Where prevalence's likelihood peaks, and the range that it supports."""
    peak, low, high = (percent(share, 1) for share in (fit.mixture.prevalence, *fit.mixture.prevalence_interval))
    return f"The likelihood peaks at a prevalence of {peak}, and supports {low} to {high}."


def slope_sentence(fit: ScaleFit) -> str:
    """How the mean slope moves from the GRM to the mixture."""
    moved = f"from {fit.grm.mean_slope:.2f} to {fit.mixture.mean_slope:.2f}"
    return f"Allowing for random responders moves the mean slope {moved}."


def pair_sentence(misfit: Mapping[str, float]) -> str:
    """The G² of one pair of items under each model."""
    return f"For this pair the misfit G² is {_under_each(misfit, 0)}. Smaller is better."


def misfit_sentence(item_misfit: pd.DataFrame, titles: Sequence[str]) -> str:
    """Each model's mean G² over the pairs of items, and the item that the last model fits worst."""
    last = item_misfit.columns[-1]
    worst = f"Under {MODELS_IN_WORDS[last]}, the item that fits worst is '{titles[item_misfit[last].argmax()]}'."
    return f"The mean misfit G² of a pair of items is {_under_each(item_misfit.mean().to_dict(), 0)}. {worst}"


def reliability_sentence(reliabilities: Mapping[str, float]) -> str:
    """A scale's marginal reliability under each model."""
    return f"The scale's reliability is {_under_each(reliabilities, 2)}. Only the GRM takes everybody as attentive."


def _under_each(values: Mapping[str, float], decimals: int) -> str:
    *others, last = (f"{value:,.{decimals}f} under {MODELS_IN_WORDS[name]}" for name, value in values.items())
    return f"{', '.join(others)} and {last}"


def checks_sentence(agreement: pd.DataFrame) -> str:
    """How many of the aberrant and of the typical failed a check, among those who saw one."""
    saw = agreement["failed any"] + agreement["passed all"]
    failed = [
        f"{agreement.loc[verdict, 'failed any']:,} of the {saw[verdict]:,} {verdict} "
        f"({percent(agreement.loc[verdict, 'failed any'] / saw[verdict])})"
        for verdict in ("aberrant", "typical")
        if saw[verdict]
    ]
    if not failed:
        return "Nobody who is aberrant or typical saw an attention check."
    return f"Judged without the checks, {joined(failed)} failed one."


def lapses_sentence(n_lapsed: int) -> str:
    if not n_lapsed:
        return "Nobody seems to have given up part way."
    return f"{counted(n_lapsed, 'respondent')} probably started well and gave up part way."


def overlap_sentence(overlap: pd.DataFrame) -> str:
    """Which classical index is nearest to the verdict, and whom it flags."""
    best = overlap["agreement"].fillna(0).idxmax()
    both, others, missed = overlap.loc[best, ["both", "index only", "verdict only"]].astype(int)
    if not both + missed:
        flagging = int(np.count_nonzero(overlap["index only"]))
        if not flagging:
            return "Nobody is aberrant, and no index flags anybody."
        verb = "flags" if flagging == 1 else "flag"
        return f"Nobody is aberrant, yet {flagging} of the {len(overlap)} indices {verb} somebody."
    if not both:
        return f"No index flags any of the {missed:,} aberrant."
    return (
        f"The index nearest to the verdict is {INDICES[best].label}: it flags {both:,} of the {both + missed:,} "
        f"aberrant, and {counted(others, 'other')}."
    )


def bell_sentence(correlations: pd.DataFrame) -> str:
    """The correlation of Rasch misfit with the curves' slopes, beside Bell's."""
    ours, ranked, bells = correlations.loc["Curve slope"]
    if np.isnan(ours):
        return "Rasch misfit cannot be set against the slopes of the response curves in these data."
    found = f"{ours:z.2f}" if abs(ours - ranked) < 0.1 else f"{ranked:z.2f} by ranks"
    raw = "" if abs(ours - ranked) < 0.1 else f" A few extreme slopes bring the plain correlation to {ours:z.2f}."
    return (
        f"Rasch misfit correlates {found} with the slope of a person's response curve; Bell (1982) found "
        f"{bells:.2f} on a school test.{raw}"
    )


def power_sentence(rates: pd.DataFrame) -> str:
    """What real surveys gave, and then what these items would do against wholly careless people."""
    measured = measured_rates("survey", GrayZone())
    hits = rates["hit_rate"]
    real = (
        f"In {measured.surveys} real surveys the verdict caught {percent(measured.sensitivity)} of those labelled "
        f"careless, and flagged {percent(measured.false_alarms, 1)} of the others."
    )
    if hits["straight line"] < 0.5:
        return (
            f"{real} These items cannot expose a straight line: one answer throughout may be honest. In a simulation "
            f"they catch {percent(hits['random'])} of those who answer wholly at random."
        )
    return (
        f"{real} Wholly careless people are easier to find: in a simulation these items catch "
        f"{percent(hits.min())} of those with the hardest pattern, {hits.idxmin()}."
    )


def headline(outcome: Outcome) -> str:
    """How many are aberrant and undecided, then any copies and any doubt."""
    counts = outcome.counts
    assessed = int(outcome.result.assessed.sum())
    aberrant = counts["aberrant"]
    undecided = counts["undecided"]
    everybody = counted(assessed, "respondent")
    who = f"{aberrant:,} of {everybody} ({percent(aberrant / assessed, 1)})" if aberrant else f"None of {everybody}"
    found = f"{who} answered in a way that {'looks' if aberrant else 'is clearly'} careless"
    if undecided:
        more = f"and {undecided:,} more" if aberrant else f"but {undecided:,}"
        found += f", {more} {'is' if undecided == 1 else 'are'} undecided"
    return " ".join(filter(None, [f"{found}.", copies_sentence(outcome.result), outcome.result.doubt]))


def prevalence_sentence(result: Screening) -> str:
    """The prevalence under the model that judges, or why there is none."""
    if result.doubt:
        return "The prevalence of careless answering cannot be estimated from these data."
    if result.prevalence:
        estimate, low, high = (percent(share, 1) for share in result.prevalence)
        return (
            f"The whole-survey model puts the prevalence of detectable carelessness at {estimate} (95% interval {low} "
            f"to {high}). It comes from the answers alone, and leaves out careless answers that look attentive. The "
            "verdicts can also weigh times, checks and lapses, so their share may differ."
        )
    return paper_sentence(result) if result.model == "paper" else "Nobody gave enough answers to be assessed."


def paper_sentence(result: Screening) -> str:
    """The paper's prevalences by scale, and the share that its rule flags."""
    shares = [fit.mixture.prevalence for fit in result.scales.values() if fit.identified]
    if not shares:
        return "The paper's model is not identified on these scales, so it gives no prevalence."
    flagged = percent(
        float((result.fits.log_odds_by_scale > 0).any(axis=1).sum() / max(np.count_nonzero(result.survey.answered), 1)),
        1,
    )
    if len(result.scales) == 1:
        return (
            "The paper's model puts the prevalence of random answering at "
            f"{percent(shares[0], 1)}, and flags {flagged} at posterior 0.5."
        )
    span = " to ".join(dict.fromkeys(percent(share, 1) for share in (min(shares), max(shares))))
    return (
        f"The paper's model puts the prevalence of random answering at {span} by scale, and flags "
        f"{flagged} on at least one at posterior 0.5."
    )


def error_sentences(outcome: Outcome) -> tuple[str, str]:
    """If the model holds, and as measured."""
    wrong, missed = expected_errors(outcome.result.log_odds, outcome.verdicts)
    rates = measured_rates(outcome.result.model, outcome.zone)
    measured = (
        f"Real data can be harder: in {rates.surveys} labelled surveys these cut-offs caught "
        f"{percent(rates.sensitivity)} of the careless, and flagged {percent(rates.false_alarms, 1)} of the rest."
    )
    if (prevalence := outcome.result.prevalence) and outcome.counts["aberrant"] and not outcome.result.doubt:
        wrong_share, missed_share = carried_over(rates, prevalence.estimate)
        measured += (
            f" If {percent(prevalence.estimate, 1)} are careless here, those rates would make {percent(wrong_share)} "
            f"of the flags wrong, and {percent(missed_share, 1)} of the typical careless."
        )
    return (
        f"If the model holds, expect about {counted(round(wrong), 'wrong flag')} and "
        f"{counted(round(missed), 'careless respondent')} among the typical.",
        measured,
    )
