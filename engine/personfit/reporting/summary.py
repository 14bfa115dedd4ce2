"""The results as plain data."""

from importlib.metadata import version
from typing import Any

from personfit.reporting.fieldwork import fieldwork_summary, may_list_ids, plan_notes
from personfit.results.outcome import Outcome
from personfit.screening.screen import MODEL_NAMES


def versions() -> dict[str, str]:
    """The installed version of each package that bears on the numbers."""
    return {package: version(package) for package in ("personfit", "numpy", "scipy", "pandas", "numba")}


def summary(outcome: Outcome, respondents: bool = False) -> dict[str, Any]:
    """The contents of `summary.json`, which quotes ids only with `respondents`."""
    result = outcome.result
    on_reading = result.survey.notes if may_list_ids(result.survey, respondents) else result.survey.public_notes
    by_group = result.prevalence_by_group
    agreement = result.check_agreement(outcome.zone)
    scales: dict[str, dict[str, Any]] = {
        name: {"items": list(scale.items)} for name, scale in result.survey.scales.items()
    }
    for name, fit in (result.scales if result.is_own_fit else {}).items():
        scales[name] |= {
            "identified": fit.identified,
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
        **fieldwork_summary(outcome),
        "prevalence": result.prevalence and result.prevalence._asdict(),
        "prevalence_by_group": None if by_group is None else by_group.to_dict("index"),
        "attention_checks": None if agreement is None else agreement.to_dict("index"),
        "convergence": [str(model.convergence) for model in result.judge.models.values()],
        "scales": scales,
        "notes": [*filter(None, [result.doubt]), *on_reading, *result.notes, *plan_notes(outcome)],
        "versions": versions(),
    }
