"""The table of columns: each one's role under some settings, and the reason."""

from collections import Counter
from collections.abc import Mapping

from personfit.errors import listed
from personfit.survey.proposals.propose import propose
from personfit.survey.proposals.questions import OTHER, UNSCREENED, Role
from personfit.survey.settings import ScaleSettings, Settings
from personfit.survey.table import Table
from personfit.wording import counted

UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes"}
DESIGN = {
    "occasion": "the occasion, which tells a person's rows apart",
    "weight": "the survey weight",
    "group": "the group: results are also given for each of its values",
    "cluster": "the cluster, for standard errors",
}


def roles_of(table: Table, settings: Settings, passed_over: Mapping[str, Role] | None = None) -> dict[str, Role]:
    """Every column's role, in the file's order. `passed_over` saves proposing anew for those that are not used."""
    roles = _stated_roles(table, settings)
    if table.columns.keys() - roles.keys() - (passed_over or {}).keys():
        proposal = propose(table, Settings(missing=settings.missing))
        unused = {
            name: Role(UNSCREENED, "the settings put it in no scale", role.fellows)
            if role.role == "item"
            else Role(OTHER, f"it could be {role.reason}, but the settings do not use it")
            for name, role in _stated_roles(table, proposal.settings).items()
        }
        passed_over = {**proposal.passed_over, **unused, **(passed_over or {})}
    unused_weight = Role(OTHER, "it could be a survey weight, but the settings do not use it")
    return {name: roles.get(name) or (passed_over or {}).get(name, unused_weight) for name in table.columns}


def roles_sentence(roles: Mapping[str, Role]) -> str:
    """How many columns are screened, and how many that could be are not."""
    counts = Counter(role.role for role in roles.values())
    screened = f"Of {counted(len(roles), 'column')}, {counts['item']:,} are screened as items."
    return screened + (f" Another {counts[UNSCREENED]:,} may hold ratings." if counts[UNSCREENED] else "")


def _answers_of(scale: ScaleSettings) -> str:
    if scale.key or scale.bins:
        return "scored by its key" if scale.key else "sliders from 0 to 100"
    if not isinstance(scale.categories, tuple):
        return "with answers that differ by item"
    return f"answered from '{scale.categories[0]}' to '{scale.categories[-1]}'"


def _stated_roles(table: Table, settings: Settings) -> dict[str, Role]:
    roles = dict.fromkeys(settings.design_columns(table.columns), Role("design", "a part of the sampling design"))
    for name, marks in settings.exclude.items():
        by = "" if settings.names_people(name, marks) else f", by {listed(marks)}"
        roles[name] = Role("design", f"a mark of rows that are no respondents{by}")
    roles |= {
        name: Role("design", f"the place at which '{item}' was shown") for item, name in settings.positions.items()
    }
    roles |= {name: Role("design", reason) for key, reason in DESIGN.items() if (name := getattr(settings, key))}
    for timer in settings.timers:
        spent = f"spent on {listed(settings.pages[timer], 2)}" if settings.pages.get(timer) else "of answering"
        roles[timer] = Role("time", f"the {UNITS[settings.units.get(timer, 's')]} {spent}")
        if start := settings.since.get(timer):
            roles[timer] = Role("time", f"the end of answering, counted from '{start}'")
            roles[start] = Role("time", "the start of answering")
    for name, scale in settings.scales.items():
        reason = f"one of {len(scale.items):,} in scale '{name}', {_answers_of(scale)}"
        roles |= dict.fromkeys(scale.items, Role("item", reason, scale.items))
    for name, passing in settings.checks.items():
        roles[name] = Role("check", f"an attention check, passed by {listed(passing)}")
    return roles | ({settings.id: Role("id", "the respondent's id")} if settings.id else {})
