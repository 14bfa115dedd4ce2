"""Blocks that offer the same answers, which are settled together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from personfit.arrays import MISSING, Codes, Ints
from personfit.caching import computed
from personfit.survey.categories import SURELY_SEEN, stops_short
from personfit.survey.column import Answer, Column, plain
from personfit.survey.proposals.answers import MOST_ANSWERS, Answers, answers_in
from personfit.survey.proposals.ordering import Standing
from personfit.survey.vocabulary import means_no_answer

Order = tuple[Answer, ...]


@dataclass(frozen=True)
class Format:
    blocks: Mapping[str, Sequence[Column]]
    rows: Ints  # that evidence is taken from
    missing: Order = ()  # known already, and not counted among the answers
    is_stated: bool = False  # whether the user says that these are items

    @computed
    def columns(self) -> list[Column]:
        return [column for block in self.blocks.values() for column in block]

    @computed
    def answers(self) -> Answers:
        return answers_in(self.columns, self.missing)

    @computed
    def declared(self) -> dict[str, Order]:
        """The categories of each column for which the file lists them."""
        orders = {column.name: self._declared_by(column) for column in self.columns}
        return {name: order for name, order in orders.items() if len(order) > 1}

    def codes(self, order: Order, rows: Ints | slice | None = None) -> list[Codes]:
        """For each block, the answers' places in this order. Any other answer is missing."""
        places = {plain(category): place for place, category in enumerate(order)}

        def coded(column: Column) -> Codes:
            cells = [places.get(plain(answer), MISSING) for answer in column.answers]
            return np.array([*cells, MISSING], np.int8)[column.index[self.rows if rows is None else rows]]

        return [np.column_stack(list(map(coded, block))) for block in self.blocks.values()]

    def standing(self, order: Order) -> Standing:
        return Standing(self.codes(order), order)

    def offered_in(self, block: str, order: Order) -> Order:
        """Without the words that this block would surely show if it had offered them, as a middle answer."""
        if self.answers.is_numeric or len(self.blocks) == 1:
            return order
        here = Counter({plain(word): n for word, n in answers_in(self.blocks[block], self.missing).given.items()})
        elsewhere = Counter({plain(word): n for word, n in self.answers.given.items()}) - here
        forms = list(map(plain, order))

        def expected(at: int) -> float:
            seen = sorted((other for other in forms if here[other]), key=lambda other: abs(forms.index(other) - at))
            return elsewhere[forms[at]] * here[seen[0]] / (elsewhere[seen[0]] + 1)

        return tuple(word for at, word in enumerate(order) if here[forms[at]] or expected(at) < SURELY_SEEN)

    @computed
    def ends_hold(self) -> bool | None:
        """Whether people answer as if the first and the last code were the ends; None if the answers cannot tell."""
        if not 2 < len(self.answers.numbers) <= MOST_ANSWERS:
            return None
        standing = self.standing(tuple(self.answers.numbers))
        return False if standing.misplaced_end is not None else standing.has_its_ends_outermost or None

    def _declared_by(self, column: Column) -> Order:
        """Its levels or labelled codes, if they cover its answers. A "not sure" between others is on the scale."""
        given = self.answers.given
        if column.levels:
            # R sorts levels alphabetically unless told otherwise.
            is_alphabetical = list(column.levels) == sorted(column.levels, key=lambda level: str(plain(level)))
            wordings = {} if is_alphabetical and not self.answers.is_numeric else {c: c for c in column.levels}
        else:
            labelled = sorted(code for code in column.labels if not isinstance(code, str))
            wordings = {code: column.labels[code] for code in labelled if code in given or 0 <= code < 50}
        codes = [code for code in wordings if code not in column.missing and code not in self.missing]
        real = [at for at, code in enumerate(codes) if code in given or not means_no_answer(wordings[code])]
        order = tuple(codes[real[0] : real[-1] + 1]) if real else ()
        answers = [answer for answer in column.counts if answer in given]
        if not order or column.levels or set(answers) <= set(order):
            return order
        between_the_ends = tuple(range(int(order[0]), int(order[-1]) + 1))
        return between_the_ends if len(order) <= 3 and set(answers) <= set(between_the_ends) else ()


def formats_of(singles: Iterable[Format]) -> list[Format]:
    """The formats of one block each, joined where they offer the same answers."""
    groups: list[list[Format]] = []
    for single in sorted(singles, key=lambda single: -len(single.answers.given)):
        home = next((group for group in groups if _joins(single, group)), None)
        if home is None:
            groups.append(home := [])
        home.append(single)
    blocks = ({name: block for single in group for name, block in single.blocks.items()} for group in groups)
    return [group[0] if len(group) == 1 else replace(group[0], blocks=joined) for group, joined in zip(groups, blocks)]


def _joins(single: Format, group: list[Format]) -> bool:
    first = group[0]
    answers = single.answers
    widest = first.answers
    if single.missing != first.missing:
        return False
    if single.declared or first.declared:
        same_labels = single.columns[0].labels == first.columns[0].labels
        return same_labels and set(single.declared.values()) == set(first.declared.values())
    if answers.is_slider or widest.is_slider or answers.is_numeric != widest.is_numeric:
        return answers.is_slider and widest.is_slider
    if not answers.is_numeric:
        words = set(map(plain, answers.usual))
        return words <= set(map(plain, widest.given)) and (len(words) > 2 or len(widest.given) == 2)
    counts = answers.tally
    pooled = sum((member.answers.tally for member in group), Counter[float]())
    for some, others in ((counts, pooled), (pooled, counts)):
        expected_unseen = sum(n for code, n in others.items() if code not in some) * some.total() / others.total()
        if expected_unseen >= SURELY_SEEN * max(1, some.total() / others.total()) or stops_short([some], [others]):
            return False
    # The same codes are two formats where a last one is "does not apply" in one block, and the top in another.
    shares_most = 2 * len(counts.keys() & pooled.keys()) > len(pooled)
    return shares_most and not {True, False} <= {member.ends_hold for member in (single, *group)}
