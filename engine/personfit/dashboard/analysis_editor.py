"""The widgets that state an analysis and the sampling design. Each change goes straight into the document."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.callbacks import held_by
from personfit.dashboard.data import Data
from personfit.dashboard.text import md
from personfit.errors import InputError
from personfit.results.analyses import offers
from personfit.results.analyses.design import DESIGN_KEYS, REPLICATIONS, design_of
from personfit.results.analyses.kinds import METHODS
from personfit.results.analyses.variables import MOST_GROUPS, read_variable
from personfit.results.outcome import Outcome
from personfit.screening.screen import Screening
from personfit.survey.analysis_settings import AnalysisSettings, Kind, Source, name_of
from personfit.survey.settings import Settings
from personfit.survey.survey import Survey

CHOSEN = "chosen analysis"
AS_NUMBERS = "Not as groups, but as numbers"
LINEARISED = "Strata and clusters"
REPLICATES = "Replicate weights"
ZONES = "Jackknife zones"
LABELS = {  # of the outcome and of the predictors
    "mean": ("Of", ""),
    "proportion": ("Of", ""),
    "groups": ("In", "Between the groups of"),
    "correlation": ("Of", "With"),
}


def pick_analysis(data: Data, survey: Survey) -> tuple[str, AnalysisSettings]:
    """The name and settings of the chosen analysis. Without any, one to start from, which its first change saves."""
    analyses = data.settings.analyses
    name = st.session_state.get(CHOSEN, "")
    name = name if name in analyses else next(iter(analyses), _new_name(analyses))

    @held_by(data)
    def add() -> None:
        st.session_state[CHOSEN] = added = _new_name(data.settings.analyses)
        _store(data, {**data.settings.analyses, added: offers.first_analysis(survey)})

    @held_by(data)
    def delete() -> None:
        _store(data, {other: stated for other, stated in data.settings.analyses.items() if other != name})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if analyses:
            chosen = widgets.bound("analysis", name, lambda picked: st.session_state.update({CHOSEN: picked}))
            st.selectbox("Analysis", list(analyses), width=280, **chosen)
            st.button("Add another", icon=":material/add:", on_click=add)
            st.button("Delete", icon=":material/delete:", key=f"delete-{name}", on_click=delete)
        else:
            st.write("Pick the analysis that your conclusion rests on. It is saved with your work as you change it.")
            st.button("Save this one", on_click=add)
    return name, analyses.get(name) or offers.first_analysis(survey)


def edit_analysis(data: Data, result: Screening, name: str, stated: AnalysisSettings, kind: Kind) -> None:
    """`kind` is the one in force, which the settings may leave unstated."""
    survey = result.survey
    options = list(dict.fromkeys([*offers.sources(survey), *stated.sources]))

    def field(key: str, value: Any, change: Callable[[AnalysisSettings, Any], AnalysisSettings]) -> dict[str, Any]:
        @held_by(data)
        def store(picked: Any) -> None:
            # An earlier change of the same run may have come first.
            now = data.settings.analyses.get(name, stated)
            _store(data, {**data.settings.analyses, name: change(replace(now, kind=now.kind or kind), picked)})

        return widgets.bound(f"{key} of {name}", value, store)

    outcome_label, predictors_label = LABELS.get(kind, ("Outcome", "Predictors"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picks_kind = field("kind", kind, lambda now, picked: offers.as_kind(now, picked, survey))
        st.selectbox("Estimate", list(METHODS), format_func=_kind_in_words, width=190, **picks_kind)
        picks_outcome = field("outcome", stated.outcome, lambda now, picked: offers.revised(now, outcome=picked))
        st.selectbox(outcome_label, options, format_func=_source_in_words, width=200, **picks_outcome)
        others = [source for source in options if source != stated.outcome or source in stated.predictors]
        if METHODS[kind].predictors == "one":
            grouping = next(iter(stated.predictors), None)
            picks = field("grouping", grouping, lambda now, picked: offers.revised(now, predictors=(picked,)))
            st.selectbox(predictors_label, others, format_func=_source_in_words, **picks)
        elif METHODS[kind].predictors == "some":
            chosen = list(dict.fromkeys(stated.predictors))
            picks = field("predictors", chosen, lambda now, picked: offers.revised(now, predictors=tuple(picked)))
            st.multiselect(predictors_label, others, format_func=_source_in_words, wrap=True, select_all=False, **picks)
        with st.popover("Options"):
            st.text_input("Name", **widgets.bound(f"name of {name}", name, _renaming(data, name, stated)))
            for column, (groups, group) in _references(result, stated, kind).items():
                picks = field(f"reference for {column}", group, _referring(column))
                st.selectbox(md(f"Compare the groups of '{column}' with"), groups, **picks)
            missing = list(map(str, stated.missing))
            picks = field("missing", missing, lambda now, picked: replace(now, missing=tuple(picked)))
            st.multiselect(
                "Missing answers, to leave out", missing, accept_new_options=True, placeholder="Such as 99", **picks
            )


def edit_design(data: Data, outcome: Outcome) -> None:
    """Nothing is stored until it gives standard errors."""
    survey = outcome.result.survey
    settings = outcome.settings
    columns = [name for name in survey.table.columns if name not in {*survey.items, *survey.addresses, settings.id}]
    ways = [LINEARISED, REPLICATES, ZONES]
    in_force = REPLICATES if settings.replicate_weights else ZONES if settings.jackknife_zone else LINEARISED
    way = st.radio("Standard errors from", ways, ways.index(in_force), horizontal=True, key=f"way-{data.revision}")

    def column(key: str, label: str) -> dict[str, str | None]:
        now = getattr(settings, key)
        at = columns.index(now) if now in columns else None
        return {key: st.selectbox(label, columns, at, placeholder="None", key=f"{key}-{data.revision}")}

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if way == LINEARISED:
            design: Mapping[str, Any] = column("stratum", "Stratum")
        elif way == ZONES:
            design = column("jackknife_zone", "Zone (JKZONE in TIMSS)") | column("jackknife_half", "Half (JKREP)")
        else:
            design = _replicate_fields(survey, settings, data.revision)
        is_applied = st.button("Apply the design")
    st.caption("The weight and the cluster also shape the screening, so they are chosen on the Data page.")

    def apply() -> None:
        changed = replace(data.settings, **{key: design.get(key, getattr(Settings(), key)) for key in DESIGN_KEYS})
        design_of(survey, changed)
        data.change_settings(changed, "the sampling design")

    if is_applied:
        widgets.attempt(apply)


def _replicate_fields(survey: Survey, settings: Settings, revision: str) -> dict[str, Any]:
    in_force = tuple(settings.replicate_columns(survey.table.columns))
    families = list(dict.fromkeys(filter(None, [in_force, *offers.replicate_families(survey)])))
    family = st.selectbox("Columns", families, format_func=name_of, key=f"replicates-{revision}")
    methods = list(REPLICATIONS)
    made_by = settings.replication or ("brr" if settings.fay is not None else None)
    at = methods.index(made_by) if made_by else None
    method = st.selectbox("Made by", methods, at, format_func=REPLICATIONS.__getitem__, key=f"method-{revision}")
    fay = None
    if method == "brr":
        fay = st.number_input("Fay's factor (PISA: 0.5)", 0.0, 0.95, settings.fay or 0.0, 0.05, key=f"fay-{revision}")
    return {"replicate_weights": family or (), "replication": method, "fay": fay or None}


def _references(result: Screening, stated: AnalysisSettings, kind: Kind) -> dict[str, tuple[list[str], str]]:
    """For each column that is or could be groups: the choices of a reference, and the one in force."""
    method = METHODS[kind]
    forms = {stated.outcome: method.outcome_as} | dict.fromkeys(stated.predictors, method.predictors_as)
    references = {}
    for (name, *further), form in forms.items():
        column = result.survey.table.columns.get(name)
        if further or kind == "proportion" or not column or len(column.cells) > 2 * MOST_GROUPS:
            continue
        try:
            groups = list(read_variable(result, name, stated, as_groups=True).groups)
            is_text = bool(read_variable(result, name, replace(stated, reference={})).groups)
        except InputError:
            continue
        if form == "numbers" and len(groups) != 2:
            continue
        if is_text or form in ("groups", "event"):
            references[name] = (sorted(groups), groups[0])
        elif len(groups) <= offers.MOST_NUMBERED_GROUPS:
            references[name] = ([AS_NUMBERS, *sorted(groups)], groups[0] if name in stated.reference else AS_NUMBERS)
    return references


def _referring(column: str) -> Callable[[AnalysisSettings, str], AnalysisSettings]:
    def refer(stated: AnalysisSettings, group: str) -> AnalysisSettings:
        others = {name: reference for name, reference in stated.reference.items() if name != column}
        return replace(stated, reference=others if group == AS_NUMBERS else {**others, column: group})

    return refer


def _renaming(data: Data, name: str, stated: AnalysisSettings) -> Callable[..., None]:
    @held_by(data)
    def rename(typed: str) -> None:
        analyses = data.settings.analyses or {name: stated}
        new_name = " ".join(typed.split())
        if not new_name or new_name in analyses:
            data.news.append("Each analysis needs a name of its own.")
            return
        _store(data, {new_name if other == name else other: analysis for other, analysis in analyses.items()})
        st.session_state[CHOSEN] = new_name

    return rename


def _store(data: Data, analyses: Mapping[str, AnalysisSettings]) -> None:
    data.change_settings(replace(data.settings, analyses=analyses), "the analyses")


def _new_name(taken: Mapping[str, AnalysisSettings]) -> str:
    return next(name for number in count(1) if (name := f"Analysis {number}") not in taken)


def _kind_in_words(kind: Kind) -> str:
    return METHODS[kind].title


def _source_in_words(source: Source) -> str:
    return name_of(source) + " (plausible values)" * (len(source) > 1)
