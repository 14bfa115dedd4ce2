"""Text for the user's own paper: the preregistration beforehand, and the methods paragraph afterwards."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from personfit.diagnostics.copies import FALSE_LINKS, MOST_CHANGED
from personfit.reporting.fieldwork import non_respondents
from personfit.results.departures import departures, registration_of
from personfit.results.outcome import Outcome
from personfit.screening.rules import LAPSE, words_for
from personfit.screening.screen import Screening
from personfit.survey.plan import Plan, Registration, Rule
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey
from personfit.wording import counted, joined, percent

REFERENCES = (
    "Braeken, J., & van Laar, S. (2025). Reducing calibration bias for person fit assessment by mixture model "
    "expansion. Educational and Psychological Measurement. https://doi.org/10.1177/00131644251364252",
    "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded scores. "
    "Psychometrika Monograph Supplement, 17.",
)
MODELS = {
    "survey": (
        "a mixture of attentive answering, under a graded response model for each scale (Samejima, 1969), and "
        "several patterns of careless answering. It extends the model of Braeken and van Laar (2025) to the whole "
        "questionnaire, and has not been peer reviewed"
    ),
    "paper": (
        "a mixture of a graded response model (Samejima, 1969) and uniform random answering (Braeken & van Laar, "
        "2025), fitted to each scale; a respondent's probability is the largest over the scales"
    ),
}
COPIES = (
    f"records that agree on at least {1 - MOST_CHANGED:.0%} of their answers, and so closely that under a graded "
    f"response model (Samejima, 1969) fewer than 1 in {1 / FALSE_LINKS:,.0f} independent respondents would have such "
    "a match"
)
LONGEST_QUOTE = 120


def methods_paragraph(outcome: Outcome) -> str:
    """What was done to the sample, in the order it was done. A model appears only if the plan uses it."""
    parts = (_records, _rules, _definitions, _review, _final_sample, _registration)
    return " ".join(sentence for part in parts for sentence in part(outcome))


def references_in(text: str) -> list[str]:
    """The references that this text cites."""
    return [reference for reference in REFERENCES if reference.partition(",")[0] in text]


def preregistration_text(settings: Settings, registered: Registration) -> str:
    """The promise in the future tense, then its references, then the settings that hold personfit to it."""
    promise = " ".join(_promise(settings, registered))
    stated = Settings(id=settings.id, registered=registered).without_ids().registered
    assert stated
    return "\n\n".join([promise, *references_in(promise), "In personfit's settings:", stated.to_toml()])


def _promise(settings: Settings, registered: Registration) -> Iterator[str]:
    plan = registered.plan
    yield "We will drop previews, spam and the records of those who refuse consent."
    whom = [words_for(rule, settings) for rule in plan.without(LAPSE)]
    yield f"We will then exclude{_in_order(whom)}." if whom else "We will exclude no other respondent."
    if lapse := plan.get(LAPSE):
        yield f"For those who {words_for(lapse, settings)}, we will set the answers from that point on to missing."
    if _spares_the_lapsed(plan):
        yield "They will not be excluded for the verdict."
    if plan.get("checks_failed") and registered.checks:
        yield _checks_sentence([f"'{name}'" for name in registered.checks], "will be", "will be")
    if plan.get("copies"):
        yield f"Copies will be {COPIES}."
    if _uses_the_model(plan):
        yield f"The probability of careless answering will come from {MODELS[registered.model]}."
        if registered.model == "survey":
            yield "It will draw on the answers, and on any response times and attention checks."
    if verdict := plan.get("verdict"):
        yield f"Respondents will be classed {_classes(verdict, registered)}."
    yield f"We will use personfit {version('personfit')} or later, and report every departure from this plan."


def _records(outcome: Outcome) -> Iterator[str]:
    survey = outcome.result.survey
    if dropped := non_respondents(outcome):
        yield f"Of {counted(len(survey), 'record')} we first dropped {dropped}."
    yield (
        f"We screened {counted(outcome.respondents.sum(), 'respondent')} on {counted(len(survey.items), 'item')} in "
        f"{counted(len(survey.scales), 'scale')}, using personfit {version('personfit')}."
    )


def _rules(outcome: Outcome) -> Iterator[str]:
    found = outcome.by_plan.found
    whom = [
        f"{words_for(rule, outcome.settings)} (n = {found[rule.key].sum():,})" for rule in outcome.plan.without(LAPSE)
    ]
    yield f"We excluded{_in_order(whom)}." if whom else "We applied no rule of exclusion."
    if lapse := outcome.plan.get(LAPSE):
        yield (
            f"For those who {words_for(lapse, outcome.settings)} (n = {outcome.lapses_blanked.sum():,}), we set the "
            "answers from that point on to missing."
        )
    if _spares_the_lapsed(outcome.plan):
        yield "They were not excluded for the verdict."


def _definitions(outcome: Outcome) -> Iterator[str]:
    plan = outcome.plan
    result = outcome.result
    if plan.get("checks_failed"):
        yield _checks_sentence([_quoted(result.survey, name) for name in result.survey.checks], "was", "were")
    if plan.get("copies"):
        yield f"Copies were {COPIES}."
    if _uses_the_model(plan):
        yield f"The probability of careless answering came from {MODELS[result.model]}."
        yield _fitting(result)
    if verdict := plan.get("verdict"):
        yield f"Respondents were classed {_classes(verdict, registration_of(outcome))}."
        if (prevalence := result.prevalence) and not result.doubt:
            yield (
                "From the answers alone, the model put the prevalence of detectable careless answering at "
                f"{percent(prevalence.estimate, 1)} (95% interval {percent(prevalence.low, 1)} to "
                f"{percent(prevalence.high, 1)})."
            )


def _fitting(result: Screening) -> str:
    how = "estimated by marginal maximum likelihood" if result.is_own_fit else "taken from an earlier calibration"
    weighted = " with survey weights" if result.is_own_fit and result.survey.weights is not None else ""
    apart = ", for each group separately" if len(result.items_by_rows()) > 1 else ""
    return f"It drew on {joined(result.evidence_used)}, and its parameters were {how}{weighted}{apart}."


def _review(outcome: Outcome) -> Iterator[str]:
    counts = {
        "kept {} whom these rules exclude": (outcome.by_plan.removed & ~outcome.removed).sum(),
        "excluded {} whom they keep": (outcome.removed & ~outcome.by_plan.removed).sum(),
        "set some scales to missing for {}": outcome.blanked_on_review.sum(),
    }
    acts = [act.format(counted(n, "respondent")) for act, n in counts.items() if n]
    if acts:
        yield f"On reviewing single records, we {joined(acts)}."


def _final_sample(outcome: Outcome) -> Iterator[str]:
    kept = ~outcome.removed
    excluded = outcome.respondents & outcome.removed
    share = percent(excluded.sum() / max(outcome.respondents.sum(), 1), 1)
    yield f"In all we excluded {excluded.sum():,} ({share}), leaving {counted(kept.sum(), 'respondent')}."
    unassessed = kept & ~outcome.result.assessed & (outcome.result.survey.excluded_as == "")
    if outcome.plan.get("verdict") and unassessed.any():
        yield f"Of these, {unassessed.sum():,} gave too few answers to be classed."


def _registration(outcome: Outcome) -> Iterator[str]:
    found = departures(outcome)
    if found == []:
        yield "These exclusions follow our preregistered plan."
    elif found:
        yield "We departed from our preregistered plan as follows."
        yield from found


def _in_order(whom: Sequence[str]) -> str:
    if len(whom) == 1:
        return f" respondents who {whom[0]}"
    numbered = [f"({place}) {words}" for place, words in enumerate(whom, 1)]
    return f", in this order, respondents who {'; '.join(numbered[:-1])}; or {numbered[-1]}"


def _checks_sentence(names: Sequence[str], for_one: str, for_several: str) -> str:
    return f"The attention {f'check {for_one}' if len(names) == 1 else f'checks {for_several}'} {joined(names)}."


def _quoted(survey: Survey, check: str) -> str:
    question = " ".join(survey.table.columns[check].text.split())
    return f'"{question}"' if 0 < len(question) <= LONGEST_QUOTE else f"'{check}'"


def _classes(verdict: Rule, choices: Registration) -> str:
    aberrant = f"as aberrant above a probability of {choices.aberrant_above:.3g}"
    return (
        aberrant if verdict.value == "aberrant" else f"{aberrant}, and as undecided above {choices.undecided_above:.3g}"
    )


def _uses_the_model(plan: Plan) -> bool:
    return bool(plan.get("verdict") or plan.get(LAPSE))


def _spares_the_lapsed(plan: Plan) -> bool:
    return [rule.key for rule in plan if rule.key in (LAPSE, "verdict")] == [LAPSE, "verdict"]
