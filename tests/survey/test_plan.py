"""The plan as it is stated."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personfit.errors import InputError
from personfit.survey.plan import DEFAULT_PLAN, Plan, Registration, parse_registration, plan_of
from personfit.survey.settings import Settings, parse_settings, settings_of

TEXT = st.text(max_size=8)
NUMBER = st.floats(-1e9, 1e9)
RULES = st.one_of(
    st.tuples(st.just("checks_failed"), st.integers(1, 9)),
    st.tuples(st.just("copies"), st.sampled_from([True, "all"])),
    st.tuples(st.just("verdict"), st.sampled_from(["aberrant", "undecided"])),
    st.tuples(TEXT.map("my {}".format), st.fixed_dictionaries({"column": TEXT, "below": NUMBER})),
    st.tuples(
        TEXT.map("my {}".format),
        st.fixed_dictionaries({"column": TEXT, "one_of": st.lists(TEXT | st.integers(-99, 99), min_size=1)}),
    ),
)


@given(st.lists(RULES).map(dict))
def test_a_plan_keeps_its_rules_and_their_order_in_every_written_form(stated):
    plan = plan_of(stated)
    settings = Settings(plan=plan, registered=Registration(plan, 0.9))
    assert [rule.key for rule in plan] == list(stated)
    assert list(tomllib.loads(settings.to_toml())["plan"].items()) == list(stated.items())
    assert parse_settings(settings.to_toml().encode()) == settings_of(settings.to_dict()) == settings
    assert parse_registration(f"Some prose.\n\n{settings.registered.to_toml()}".encode()) == settings.registered


def test_the_plan_in_force_is_the_stated_the_registered_or_the_default_one():
    registered = {"registered": {"plan": {"copies": True}}}
    assert Settings().plan_in_force == DEFAULT_PLAN
    assert settings_of(registered).plan_in_force == plan_of({"copies": True})
    assert settings_of(registered | {"plan": {}}).plan_in_force == Plan()
    assert plan_of({"copies": False, "verdict": False}) == Plan()


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"checks_faild": 2}, "Did you mean 'checks_failed'"),
        ({"checks_failed": 0}, "at least 1"),
        ({"checks_failed": True}, "whole number"),
        ({"seconds_per_item": -1}, "more than 0"),
        ({"seconds_per_item": float("nan")}, "a number"),
        ({"seconds_per_item": "__import__('os')"}, "a number"),
        ({"unfinished": 50}, "at most 1"),
        ({"verdict": "typical"}, "'aberrant' or 'undecided'"),
        ({"copies": "yes"}, 'true, false or "all"'),
        ({"bots": {"column": "score"}}, "exactly one of"),
        ({"bots": {"column": "score", "below": 1, "above": 2}}, "exactly one of"),
        ({"bots": {"index": "lz", "one_of": [1]}}, "exactly one of"),
        ({"bots": {"column": "score", "belwo": 1}}, "Did you mean 'below'"),
        ({"bots": {"below": 1}}, "either a `column` or an `index`"),
        ({"review": {"column": "score", "below": 1}}, "cannot be called 'review'"),
        ("checks_failed >= 2", "must be a table"),
    ],
)
def test_an_impossible_rule_is_named(stated, message):
    with pytest.raises(InputError, match=message):
        settings_of({"plan": stated})
