"""The report: one HTML file that opens offline and prints well."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.io import templates
from plotly.offline import get_plotlyjs

from personfit.charts import impact as impact_charts
from personfit.charts import models, persons
from personfit.charts.theme import PLOTLY_CONFIG, data_of
from personfit.diagnostics.comparison import slope_bias
from personfit.diagnostics.indices import INDICES
from personfit.exports import Sheet, to_csv
from personfit.reporting import sentences
from personfit.reporting.analysis_sections import sections_of
from personfit.reporting.analysis_tables import scales_table
from personfit.reporting.brief import SHEETS_LEGEND, brief_of
from personfit.reporting.fieldwork import may_list_ids
from personfit.reporting.plan_section import plan_section, printed_settings
from personfit.reporting.summary import versions
from personfit.reporting.write_up import methods_paragraph, references_in
from personfit.results.analyses.conclusions import overall
from personfit.results.analyses.samples import EVERYONE, KEPT
from personfit.results.fairness import LEVELS, Fairness
from personfit.results.impact import Impact
from personfit.results.outcome import Outcome
from personfit.screening.person import CAUTION
from personfit.screening.screen import MODEL_NAMES
from personfit.verdict.verdicts import ABERRANT, TYPICAL
from personfit.wording import BLANK, change, number, percent

MOST_LISTED = 5000


def render_report(
    outcome: Outcome,
    respondents: bool = False,
    guesses: Sequence[str] = (),
    cutoffs: Mapping[str, float] | None = None,
    impact: Impact | None = None,
) -> str:
    """Ids and reviewers' notes appear only with `respondents`. `guesses` are those made in reading the file.

    `cutoffs` replace the default ones of those classical indices. `impact` is the outcome's, if it is at hand.
    """
    result = outcome.result
    survey = result.survey
    respondents = may_list_ids(survey, respondents)
    paragraph = methods_paragraph(outcome)
    impact = impact or Impact(outcome)
    fairness = Fairness(outcome)
    attempts = impact.analyses.attempts
    by_group = result.prevalence_by_group
    groups = persons.by_verdict(result.log_odds, outcome.verdicts)
    page = _environment().get_template("report.html")
    return page.render(
        name=survey.table.name,
        today=date.today().isoformat(),
        model=MODEL_NAMES[result.model],
        brief=brief_of(impact, fairness, attempts),
        sheets_legend=SHEETS_LEGEND,
        headline=sentences.headline(outcome),
        findings=[
            sentences.prevalence_sentence(result),
            *([overall(attempts)] if attempts else []),
            impact.headline(),
            fairness.headline(),
            *sentences.error_sentences(outcome),
        ],
        caution=CAUTION,
        notes=[*(survey.notes if respondents else survey.public_notes), *guesses, *result.notes],
        histogram=persons.posteriors(groups, outcome.zone, 300, edges=persons.edges_for(result.log_odds)),
        plan=plan_section(outcome, respondents),
        patterns=outcome.patterns(),
        checks=result.check_agreement(outcome.zone),
        by_group=None
        if by_group is None
        else models.prevalences(by_group, "estimate", "Prevalence, with 95% interval"),
        attention=result.attending is not None and persons.attention(result.attending),
        about_lapses=sentences.ABOUT_LAPSES,
        turned=impact.turned_sentence(),
        design=impact.design_sentence(),
        analyses=sections_of(attempts),
        shifts=impact_charts.shifts(impact.scales, impact.titles),
        results=scales_table(impact),
        correlations=_correlation_changes(impact),
        removal_rates=_removal_rates(fairness),
        scales=_scale_table(outcome) if result.is_own_fit else None,
        why=sentences.WHY_PREVALENCES_DIFFER,
        indices=_index_table(outcome, cutoffs or {}) if result.is_own_fit else None,
        log=_log_table(outcome, respondents),
        listed=_listed(outcome) if respondents else None,
        methods=paragraph,
        references=references_in(paragraph),
        settings=printed_settings(outcome, respondents).to_toml(),
        versions=versions(),
        plotly=get_plotlyjs(),
        config={**PLOTLY_CONFIG, "responsive": True},
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("personfit.reporting", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "cell": _cell,
        "spec": _spec,
        "csv": lambda chart: b64encode(to_csv(Sheet(data_of(chart)))).decode(),
    }
    return environment


def _spec(chart: go.Figure) -> str:
    return chart.update_layout(template={"layout": templates["plotly_white"].layout}).to_json()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return BLANK if pd.isna(value) else number(value) if isinstance(value, float) else f"{value:,}"


def _scale_table(outcome: Outcome) -> pd.DataFrame:
    rows = {
        name: {
            "items": len(fit.scale.items),
            "prevalence": percent(fit.mixture.prevalence, 1) if fit.identified else "not identified",
            "flagged": int((fit.log_odds > 0).sum()) if fit.identified else BLANK,
            "GRM's slope bias": change(slope_bias(fit)),
            "log-likelihood, GRM": fit.grm.log_likelihood,
            "log-likelihood, mixture": fit.mixture.log_likelihood,
        }
        for name, fit in outcome.result.scales.items()
    }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("scale")


def _index_table(outcome: Outcome, moved: Mapping[str, float]) -> pd.DataFrame:
    indices = outcome.result.indices
    cutoffs = pd.Series({**indices.table["cutoff"], **moved})
    overlap = indices.overlap(outcome.verdicts == ABERRANT, cutoffs)
    table = indices.table.loc[overlap.index, ["catches", "suspicious"]].assign(cutoff=cutoffs)
    if moved:
        table["cut-off set by"] = ["the analyst" if key in moved else "default" for key in table.index]
    table = table.join(overlap.drop(columns="agreement"))
    return table.rename(lambda key: INDICES[key].label).rename_axis("index")


def _correlation_changes(impact: Impact) -> pd.DataFrame:
    """The ten that removal moves most."""
    table = pd.DataFrame({key: impact.correlations[key].stack() for key in (EVERYONE, KEPT)})
    table = table[[first < second for first, second in table.index]].assign(change=lambda t: t[KEPT] - t[EVERYONE])
    table = table.sort_values("change", key=abs, ascending=False).head(10)
    return table.set_axis(pd.Index([f"{first} and {second}" for first, second in table.index], name="scales"))


def _removal_rates(fairness: Fairness) -> pd.DataFrame:
    rates = {
        scale: {row.level: f"{percent(row.rate)} ({percent(row.expected)})" for row in table.itertuples()}
        for scale, table in fairness.by_level.items()
    }
    return pd.DataFrame(rates, LEVELS).T.rename_axis("scale")


def _log_table(outcome: Outcome, respondents: bool) -> pd.DataFrame:
    table = outcome.log.table()
    if respondents:
        return table.set_index("time")
    return (
        table.groupby(["time", "decision", "scales", "verdict then"], sort=False)
        .size()
        .rename("respondents")
        .reset_index()
        .set_index("time")
    )


def _listed(outcome: Outcome) -> pd.DataFrame:
    table = outcome.result.verdict_table(outcome.zone).assign(decision=outcome.log.column(len(outcome.verdicts)))
    table = table[(outcome.verdicts != TYPICAL) & outcome.result.assessed].nlargest(MOST_LISTED, "log_odds")
    return table.drop(columns="log_odds").set_index("id")
