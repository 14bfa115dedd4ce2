"""How what was done differs from what was registered."""

from collections.abc import Iterator
from dataclasses import replace

from personfit.errors import listed
from personfit.model.evidence.checks import Checks
from personfit.model.evidence.times import Times
from personfit.results.decisions import Log
from personfit.results.outcome import Outcome
from personfit.screening.rules import problem_with, words_for
from personfit.screening.screen import Screening
from personfit.survey.plan import Registration
from personfit.verdict.verdicts import GrayZone
from personfit.wording import counted

MODELS = {"survey": "the whole-survey model", "paper": "a mixture for each scale"}


def registration_of(outcome: Outcome) -> Registration:
    """The plan, cut-offs, model and checks in force, as they would be registered."""
    return Registration(
        outcome.plan, outcome.zone.high, outcome.zone.low, outcome.result.model, tuple(outcome.settings.checks)
    )


def departures(outcome: Outcome) -> list[str] | None:
    """A sentence for each departure from the registration; None if nothing was registered."""
    registered = outcome.settings.registered
    if registered is None:
        return None
    return [*_of_rules(outcome, registered), *_of_the_verdict(outcome, registered), *_by_hand(outcome)]


def effect_of_departures(outcome: Outcome) -> str:
    """The final sample against the registered one, or "" where that cannot be made from these data and this fit."""
    registered = outcome.settings.registered
    if registered is None or any(problem_with(rule, outcome.result.survey) for rule in registered.plan):
        return ""
    if registered.plan.get("verdict") and registered.model != outcome.result.model:
        return ""
    zone = GrayZone(registered.undecided_above, registered.aberrant_above)
    promised = ~replace(outcome, zone=zone, log=Log()).under(registered.plan).removed
    kept = ~outcome.removed
    if (promised == kept).all():
        return "The registered plan keeps the same respondents."
    n_lost = (promised & ~kept).sum()
    n_gained = (kept & ~promised).sum()
    lost = f"lacks {n_lost:,} of them" if n_lost else "has them all"
    gained = f", and has {counted(n_gained, 'other')}" if n_gained else ""
    return f"The registered plan would keep {counted(promised.sum(), 'respondent')}. The final sample {lost}{gained}."


def _of_rules(outcome: Outcome, registered: Registration) -> Iterator[str]:
    settings = outcome.settings
    for promised in registered.plan:
        applied = outcome.plan.get(promised.key)
        whom = f"The registered rule on respondents who {words_for(promised, settings)}"
        if applied is None:
            yield f"{whom} was not applied."
        elif applied != promised:
            yield f"{whom} was changed to one on those who {words_for(applied, settings)}."
    for applied in outcome.plan:
        if not registered.plan.get(applied.key):
            n = outcome.by_plan.found[applied.key].sum()
            yield f"A rule on respondents who {words_for(applied, settings)} was added (n = {n:,})."
    counts_checks = outcome.plan.get("checks_failed") and registered.checks
    if counts_checks and set(registered.checks) != set(settings.checks):
        yield f"The attention checks were {listed(settings.checks, 20)}, not {listed(registered.checks, 20)}."
    promised_order = [rule.key for rule in registered.plan if outcome.plan.get(rule.key)]
    if promised_order != [rule.key for rule in outcome.plan if registered.plan.get(rule.key)]:
        yield "The rules were applied in another order than registered."


def _of_the_verdict(outcome: Outcome, registered: Registration) -> Iterator[str]:
    rule = outcome.plan.get("verdict")
    if not (rule and registered.plan.get("verdict")):
        return
    if registered.model != outcome.result.model:
        yield f"Verdicts came from {MODELS[outcome.result.model]}, not from {MODELS[registered.model]}."
    elif registered.model == "survey":
        yield from _of_the_model(outcome.result)
    promised = registered.aberrant_above if rule.value == "aberrant" else registered.undecided_above
    applied = outcome.zone.high if rule.value == "aberrant" else outcome.zone.low
    if abs(applied - promised) > 1e-9:
        yield f"The verdict's cut-off was a probability of {applied:.3g}, not {promised:.3g}."


def _of_the_model(result: Screening) -> Iterator[str]:
    for source, columns in ((Times, result.survey.seconds), (Checks, result.survey.checks)):
        if columns.shape[1] and source.title not in result.evidence_used:
            yield f"The verdict did not draw on the {source.title}."
    if len(result.items_by_rows()) > 1:
        yield "The model was calibrated for each group separately."


def _by_hand(outcome: Outcome) -> Iterator[str]:
    counts = {
        "The settings excluded {} by a mark of their own.": (outcome.removed_by == "excluded").sum(),
        "On review, we kept {} whom the plan removes.": (outcome.by_plan.removed & ~outcome.removed).sum(),
        "On review, we removed {} whom the plan keeps.": (outcome.removed & ~outcome.by_plan.removed).sum(),
        "On review, we blanked some scales of {}.": outcome.blanked_on_review.sum(),
        "On review, we kept the answers after a lapse of {}.": (
            outcome.by_plan.blanked & ~outcome.lapses_blanked & ~outcome.removed
        ).sum(),
    }
    yield from (sentence.format(counted(n, "respondent")) for sentence, n in counts.items() if n)
