"""The exclusion plan as the user states it: `[plan]` and `[registered]` in the settings. It is data, never code."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import Field, PlainValidator, StrictBool, StrictInt, with_config

from personfit.errors import InputError, listed
from personfit.schemas import CLOSED, OneOrMore, StatedAnswer, validated
from personfit.survey.column import Answer

REVIEW = "review"
ROW_KINDS = ("preview", "spam", "refusal", "excluded")  # of rows that are no respondents
WHOLE_SETS = "all"  # in place of `true`, which spares the first of a set
CUTS = ("below", "at_most", "above", "at_least")
TESTS = (*CUTS, "one_of", "none_of", "repeated")


def _sets(value: Any) -> bool | str:
    if not (isinstance(value, bool) or value == WHOLE_SETS):
        raise ValueError(f'true, false or "{WHOLE_SETS}"')
    return value


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Sets = Annotated[StrictBool | str, PlainValidator(_sets)]
Listed = Annotated[OneOrMore[StatedAnswer], Field(min_length=1)]


@with_config(CLOSED)
@dataclass(frozen=True)
class _StandardRules:
    checks_failed: Annotated[StrictInt, Field(ge=1, le=1000)] = 1
    seconds_per_item: Annotated[Number, Field(gt=0)] = 1
    unfinished: Annotated[Number, Field(gt=0, le=1)] = 1
    copies: Sets = True
    repeated_id: Sets = True
    repeated_address: Sets = True
    blank_after_lapse: Annotated[Number, Field(ge=0.5, lt=1)] = 0.5  # a less probable lapse has no onset
    verdict: Literal["aberrant", "undecided"] = "aberrant"


@with_config(CLOSED)
@dataclass(frozen=True)
class _Condition:
    column: str | None = None
    index: str | None = None
    below: Number | None = None
    at_most: Number | None = None
    above: Number | None = None
    at_least: Number | None = None
    one_of: Listed | None = None
    none_of: Listed | None = None
    repeated: Sets | None = None


STANDARD_KEYS = tuple(key.name for key in fields(_StandardRules))


@dataclass(frozen=True)
class Rule:
    """A standard rule is its key and a value. A condition, under a key that the user chose, tests a subject."""

    key: str
    value: Any
    about: Literal["column", "index", ""] = ""
    subject: str = ""  # the column's name, or the index's
    test: str = ""  # one of `TESTS`

    @property
    def kind(self) -> str:
        return self.about or self.key

    @property
    def listed(self) -> tuple[Answer, ...]:
        """The cells that a condition looks for."""
        return self.value if isinstance(self.value, tuple) else ()

    def stated(self) -> Any:
        """What follows the key in the settings."""
        value = list(self.listed) or self.value
        return {self.about: self.subject, self.test: value} if self.about else value


@dataclass(frozen=True)
class Plan:
    """Rules in the order in which they are applied."""

    rules: tuple[Rule, ...] = ()

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def get(self, key: str) -> Rule | None:
        return next((rule for rule in self if rule.key == key), None)

    def with_rule(self, rule: Rule) -> "Plan":
        """In the place of the rule with its key. A new one goes before the verdict, which takes whoever is left."""
        if self.get(rule.key):
            return Plan(tuple(rule if other.key == rule.key else other for other in self))
        at = next((at for at, other in enumerate(self) if other.key == "verdict"), len(self.rules))
        return Plan((*self.rules[:at], rule, *self.rules[at:]))

    def without(self, *keys: str) -> "Plan":
        return Plan(tuple(rule for rule in self if rule.key not in keys))

    def moved(self, key: str, steps: int) -> "Plan":
        """With this rule so many places later."""
        rules = list(self)
        if rule := self.get(key):
            at = rules.index(rule)
            rules.insert(max(at + steps, 0), rules.pop(at))
        return Plan(tuple(rules))

    def to_dict(self) -> dict[str, Any]:
        return {rule.key: rule.stated() for rule in self}

    def to_toml(self, heading: str = "plan") -> str:
        """A line for each rule. tomli_w would move the conditions below the others, and so change the order."""
        return "\n".join([f"[{heading}]", *(_toml_pair(key, value) for key, value in self.to_dict().items()), ""])


DEFAULT_PLAN = Plan((Rule("verdict", "aberrant"),))


def plan_of(stated: Any) -> Plan:
    """The plan of a table shaped like `[plan]`, or an InputError that names the faulty rule."""
    if isinstance(stated, Plan):
        return stated
    if not isinstance(stated, Mapping):
        raise InputError(f"The plan must be a table of rules, such as checks_failed = 2, not {stated!r:.80}.")
    rules = (rule_of(key, value) for key, value in stated.items() if value is not False or key not in STANDARD_KEYS)
    return Plan(tuple(rule for rule in rules if rule.value is not False))


def rule_of(key: str, stated: Any) -> Rule:
    """The rule of one line of `[plan]`, or an InputError."""
    if key in STANDARD_KEYS or not isinstance(stated, Mapping):
        return Rule(key, getattr(validated(_StandardRules, {key: stated}, "the plan"), key))
    if not isinstance(key, str) or not key.strip() or key in (REVIEW, *ROW_KINDS):
        raise InputError(f"A rule cannot be called '{key}', which has another meaning in `removed_by`. Rename it.")
    place = f"the plan's rule '{key}'"
    condition = validated(_Condition, stated, place)
    if (condition.column is None) == (condition.index is None):
        raise InputError(f"Give {place} either a `column` or an `index`.")
    allowed = TESTS if condition.index is None else CUTS
    tests = [test for test in TESTS if getattr(condition, test) is not None]
    if len(tests) != 1 or tests[0] not in allowed:
        raise InputError(f"Give {place} exactly one of {listed(allowed, len(allowed))}.")
    value = getattr(condition, tests[0])
    if condition.column is not None:
        return Rule(key, value, "column", condition.column, tests[0])
    return Rule(key, value, "index", str(condition.index), tests[0])


StatedPlan = Annotated[Plan, PlainValidator(plan_of)]


@with_config(CLOSED)
@dataclass(frozen=True)
class Registration:
    """What was promised before the data were collected."""

    plan: StatedPlan = field(default=DEFAULT_PLAN)
    aberrant_above: Annotated[Number, Field(gt=0, lt=1)] = 0.8
    undecided_above: Annotated[Number, Field(gt=0, lt=1)] = 0.2
    model: Literal["survey", "paper"] = "survey"
    checks: OneOrMore[str] = ()  # the attention checks' columns, if they were named

    def __post_init__(self) -> None:
        if self.undecided_above > self.aberrant_above:
            raise InputError("In `registered`, `undecided_above` cannot be higher than `aberrant_above`.")

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"plan": self.plan.to_dict()}

    def to_toml(self) -> str:
        choices = {key: value for key, value in vars(self).items() if key != "plan" and value}
        return f"{tomli_w.dumps({'registered': choices})}\n{self.plan.to_toml('registered.plan')}"


def parse_registration(content: bytes) -> Registration:
    """From a preregistration as personfit writes it, or from settings with `[registered]`."""
    text = content.decode("utf-8-sig", "replace")
    start = re.search(r"^\[registered[].]", text, re.MULTILINE)
    if not start:
        raise InputError("This file has no [registered] section. Load the text that personfit wrote for you.")
    try:
        return validated(Registration, tomllib.loads(text[start.start() :])["registered"], "the registration")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"What follows [registered] is not valid TOML: {error}. Load the text unchanged.") from error


def _toml_pair(key: str, value: Any) -> str:
    return f"{_toml_key(key)} = {_toml_value(value)}"


def _toml_key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_toml_pair(*pair) for pair in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml_value, value))}]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").rstrip("\n")
