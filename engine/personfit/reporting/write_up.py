"""The paragraph for a paper's methods section, and its references."""

from collections.abc import Iterator
from importlib.metadata import version

from personfit.reporting.sentences import paper_sentence, prevalence_sentence
from personfit.results.outcome import Outcome
from personfit.screening.screen import Screening
from personfit.wording import counted

REFERENCES = (
    "Braeken, J., & van Laar, S. (2025). Reducing calibration bias for person fit assessment by mixture model "
    "expansion. Educational and Psychological Measurement. https://doi.org/10.1177/00131644251364252",
    "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded scores. "
    "Psychometrika Monograph Supplement, 17.",
)


def methods_paragraph(outcome: Outcome) -> str:
    result = outcome.result
    return " ".join([_sample(result), *_models(result), *_verdicts(outcome), *_exclusions(outcome)])


def _sample(result: Screening) -> str:
    survey = result.survey
    return (
        f"We screened {counted(int(result.assessed.sum()), 'respondent')} for careless answering on "
        f"{counted(len(survey.items), 'item')} in {counted(len(survey.scales), 'scale')}"
        f"{'' if survey.weights is None else ', with survey weights'}, using personfit {version('personfit')}."
    )


def _models(result: Screening) -> Iterator[str]:
    if result.is_own_fit:
        yield (
            "For each scale we fitted the published mixture (Braeken & van Laar, 2025) of a graded response model "
            "(Samejima, 1969) and uniform random answering, by marginal maximum likelihood."
        )
        yield paper_sentence(result)
    if not result.whole:
        yield "Verdicts came from each person's largest posterior over the scales."
        return
    saved = "" if result.is_own_fit else " from a saved calibration"
    apart = "" if "" in result.whole.models else ", calibrated for each group"
    times = "" if result.time_evidence is None else "response times, "
    yield (
        f"Verdicts came from personfit's whole-survey model{saved}{apart}, an extension of Braeken and van Laar's "
        "model that has not been peer reviewed. It gives each person one class over all scales, and adds "
        f"{times}response style, a general factor and content-blind answering."
    )
    yield prevalence_sentence(result)


def _verdicts(outcome: Outcome) -> Iterator[str]:
    zone, counts = outcome.zone, outcome.counts
    in_zone = counts["undecided"] - outcome.held_back.sum()
    yield (
        f"We classed {counted(counts['aberrant'], 'respondent')} with a posterior probability above {zone.high:g} as "
        f"aberrant{f', and {in_zone:,} between {zone.low:g} and {zone.high:g} as undecided' if in_zone else ''}."
    )
    for reason, count in outcome.held_back.items():
        yield f"We left {count:,} more above {zone.high:g} undecided, because {reason}."


def _exclusions(outcome: Outcome) -> Iterator[str]:
    flow = outcome.flow()
    if outcome.log.by_row:
        kept, removed = flow["Of these, kept on review"], -flow["Others removed on review"]
        yield f"On review, we kept {kept:,} of the aberrant and removed {counted(removed, 'other respondent')}."
    if blanked := flow["Of these, with scales blanked"]:
        yield f"For {counted(blanked, 'respondent')} we set the answers to some scales to missing."
    yield f"In all we removed {int(outcome.removed.sum()):,}, leaving {flow['Rows in the cleaned data']:,} rows."
    if unassessed := flow["Of these, not assessed"]:
        yield (
            f"Of these, {unassessed:,} were not assessed, having too few answers or being marked as previews, spam "
            "or refusals."
        )
