"""A block's categories and missing codes, with a question wherever the file cannot settle them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from personfit.errors import InputError, listed
from personfit.survey.categories import inferred_categories
from personfit.survey.column import Answer, Column, answer_of, plain
from personfit.survey.proposals.answers import Answers, answers_in
from personfit.survey.proposals.blocks import is_slider
from personfit.survey.proposals.questions import Option, Question
from personfit.survey.scale import scale_of
from personfit.survey.settings import ScaleSettings
from personfit.survey.structure import category_scores
from personfit.survey.vocabulary import is_blank, meaning_of, means_dont_know, means_no_answer, places_of

SLIDER_BINS = (5, 7, 10)
POPULAR_DONT_KNOW = 0.1
Categories = tuple[Answer, ...]


class Coder:
    """Settles one scale. `siblings` are the other scales' answer sets, which may show what was offered here."""

    def __init__(
        self,
        name: str,
        columns: Sequence[Column],
        stated: ScaleSettings,
        missing: Collection[Answer],
        siblings: Collection[Categories] = (),
    ) -> None:
        self.name, self.columns, self.scale, self.siblings = name, columns, stated, siblings
        self.stated_missing = (*missing, *stated.missing)
        self.answers: Answers = answers_in(columns, self.stated_missing)
        self.questions: list[Question] = []
        self.is_ordered = True

    def settle(self) -> ScaleSettings:
        scale, absent = self.scale, tuple(self.answers.absent)
        if scale.categories is not None:
            # Stated categories leave no room for guessing about codes; words for "no answer" are still that.
            offered = {
                plain(answer_of(c))
                for own in (scale.categories.values() if isinstance(scale.categories, dict) else [scale.categories])
                for c in own
            }
            worded = [a for a in absent if any(means_no_answer(c.labels.get(a, a)) for c in self.columns)]
            return replace(scale, missing=(*scale.missing, *(a for a in worded if plain(a) not in offered)))
        self.scale = replace(scale, missing=(*scale.missing, *absent))
        if scale.key or scale.bins or not self.answers.given:
            return self.scale
        if self.answers.is_numeric and self.answers.words:
            self._ask_about_strays(self.answers.words)
        if is_slider(self.answers):
            options = [Option(f"{bins} bins", {"bins": bins}) for bins in SLIDER_BINS]
            self._ask("holds sliders from 0 to 100. Into how many equal bins should they be cut?", options)
        elif listed_by_file := self._from_the_file():
            self.scale = replace(self.scale, categories=listed_by_file)
        elif self.answers.is_numeric:
            self._from_codes()
        else:
            self._from_words()
        return self.scale

    def _ask(self, text: str, options: list[Option], blocking: bool = False) -> None:
        self.questions.append(Question(f"Scale '{self.name}' {text}", tuple(options), self.name, blocking))
        self.scale = replace(self.scale, **options[0].changes)

    def _ask_about_strays(self, strays: Sequence[Answer]) -> None:
        column = next(column for column in self.columns if strays[0] in column.counts)
        where = f"column '{column.name}', row {column.first_row(strays[0])}"
        option = Option("Yes, read as no answer", {"missing": (*self.scale.missing, *strays)})
        self._ask(
            f"has {listed(strays)} among its answers ({where}). Does that mean no answer?", [option], blocking=True
        )

    def _from_the_file(self) -> Categories | None:
        """Factor levels or value labels, if the items share them and they cover the answers."""
        first, given = self.columns[0], set(self.answers.given)
        if first.levels and all(column.levels == first.levels for column in self.columns):
            levels = tuple(level for level in first.levels if not means_no_answer(level))
            # R sorts levels alphabetically unless told otherwise.
            return (
                None
                if levels == tuple(sorted(levels, key=lambda a: str(plain(a)))) and not self.answers.is_numeric
                else levels
            )
        unusable = {*first.missing, *self.scale.missing, *self.stated_missing}
        labels = {
            c: label
            for c, label in first.labels.items()
            if not isinstance(c, str) and c not in unusable and not means_no_answer(label)
        }
        codes = sorted(code for code in labels if code in given or 0 <= code < 50)
        if len(codes) < 2 or not self.answers.is_numeric:
            return None
        if not given <= set(codes):
            ends_only = (
                len(codes) <= 3 and codes[0] <= min(self.answers.numbers) and max(self.answers.numbers) <= codes[-1]
            )
            return tuple(range(int(codes[0]), int(codes[-1]) + 1)) if ends_only else None
        places = places_of([labels[code] for code in codes])
        by_words = sorted(codes, key=lambda code: places[labels[code]]) if places else codes
        return tuple(codes if codes in (by_words, by_words[::-1]) else by_words)

    def _from_codes(self) -> None:
        try:
            offered = inferred_categories(
                self.columns, {plain(answer_of(code)) for code in (*self.stated_missing, *self.scale.missing)}
            )
        except InputError:
            odd = self._outliers()
            if not odd:
                raise
            self._ask_about_strays(odd)
            self.answers = answers_in(self.columns, (*self.stated_missing, *self.scale.missing))
            return self._from_codes()
        if len(set(offered)) > 1:
            self.scale = replace(self.scale, categories={c.name: own for c, own in zip(self.columns, offered)})
            return None
        codes, used = offered[0], tuple(self.answers.numbers)
        self.scale = replace(self.scale, categories=codes)
        scores, errors = self._scores(used)
        styled = self._ends_go_together(used)
        by_answers = tuple(used[at] for at in np.argsort(scores))
        contradicted = not styled and any(
            scores[a] - scores[b] > 3 * np.hypot(errors[a], errors[b]) + 0.1
            for a in range(len(used))
            for b in range(a + 1, len(used))
        )
        misplaced = [code for code in (used[0], used[-1]) if _is_monotone([c for c in by_answers if c != code])]
        if (
            used[0] in (0, -1)
            and len(used) > 4
            and (
                (contradicted and used[0] in misplaced)
                or used in ((0, 1, 2, 3, 4, 5), (0, 1, 2, 3, 4, 5, 6, 7))
                or used[0] == -1 != -used[-1]
            )
        ):
            lowest = Option("It is the lowest answer", {"categories": codes})
            no_answer = Option(
                "It means no answer", {"categories": codes[1:], "missing": (*self.scale.missing, used[0])}
            )
            options = [no_answer, lowest] if contradicted or used[0] == -1 else [lowest, no_answer]
            self._ask(f"has the code {used[0]}. Is it the lowest answer, or does it mean 'does not apply'?", options)
        elif used != codes or (contradicted and misplaced):
            self._ask_about_order(codes, used, by_answers, contradicted)
        elif used[0] == 2 and len(used) > 2:
            options = [Option("Yes, from 1", {"categories": (1, *codes)}), Option("No, from 2", {"categories": codes})]
            self._ask("has no answer below 2. Was 1 offered too?", options)
        return None

    def _ask_about_order(self, codes: Categories, used: Categories, by_answers: Categories, contradicted: bool) -> None:
        unused = [code for code in codes if code not in used]
        # An option added late in a survey's design gets the next free code, wherever it stands on the page.
        stands_apart = bool(unused) and unused[-1] == codes[-2] and self.answers.given[used[-1]] >= 20
        rest = list(used[:-1] if _is_monotone([c for c in by_answers if c != used[-1]]) or stands_apart else used[1:])
        moved = next(code for code in used if code not in rest)
        orders = [(*rest[:at], moved, *rest[at:]) for at in range(len(used))]
        orders.sort(key=lambda order: sum(abs(at - by_answers.index(code)) for at, code in enumerate(order)))
        as_coded = Option(
            f"{_spelled(codes)}" + (f", with {listed(unused)} offered but never chosen" if unused else ""),
            {"categories": codes},
        )
        others = [Option(_spelled(order), {"categories": order}) for order in orders if order != codes]
        others.append(
            Option(
                f"{_spelled(rest)}, and {moved} means no answer",
                {"categories": tuple(rest), "missing": (*self.scale.missing, moved)},
            )
        )
        cause = "the answers contradict that order" if contradicted else f"nobody chose {listed(unused)}"
        options = [*others, as_coded] if contradicted or stands_apart else [as_coded, *others]
        self._ask(f"has the codes {_spelled(used)}, but {cause}. In what order were the answers offered?", options)

    def _from_words(self) -> None:
        given = self.answers.given
        places = places_of(list(given))
        if places is None:
            rare = [answer for answer, count in given.items() if count < 0.005 * given.total()]
            places = places_of([answer for answer in given if answer not in rare]) if rare else None
            if places:
                self._ask_about_strays(rare)
        if places is None:
            return self._from_answers_alone()
        ordered = tuple(sorted(places, key=places.__getitem__))
        forms = set(map(plain, ordered))
        fuller = [own for own in self.siblings if forms < set(map(plain, own)) and len(own) <= len(ordered) + 3]
        self.scale = replace(self.scale, categories=ordered)
        if completed := (min(fuller, key=len) if fuller else _mirrored(ordered, places)):
            unseen = listed(answer for answer in completed if plain(answer) not in forms)
            options = [Option("Yes", {"categories": completed}), Option("No", {"categories": ordered})]
            self._ask(f"has no answer {unseen}. Was that offered too?", options)
            return None
        unsure = [answer for answer in self.answers.absent if means_dont_know(answer) and not is_blank(answer)]
        below = sum(place < 0 for place in places.values())
        if unsure and 2 * below == len(ordered) and 0 not in places.values():
            missing = tuple(answer for answer in self.scale.missing if answer != unsure[0])
            middle = Option(
                "The middle answer", {"categories": (*ordered[:below], unsure[0], *ordered[below:]), "missing": missing}
            )
            no_answer = Option("No answer", {"categories": ordered, "missing": self.scale.missing})
            popular = self.answers.absent[unsure[0]] > POPULAR_DONT_KNOW * given.total()
            self._ask(
                f"has the answer '{unsure[0]}'. Is it the middle answer, or no answer?",
                [middle, no_answer] if popular else [no_answer, middle],
            )
        return None

    def _from_answers_alone(self) -> None:
        words = tuple(sorted(self.answers.given, key=str))
        scores, errors = self._scores(words)
        ordered = tuple(words[at] for at in np.argsort(scores))
        self.is_ordered = len(words) == 2 or bool(np.ptp(scores) > 0.4 + 4 * np.median(errors))
        if len(words) == 2:
            self.scale = replace(self.scale, categories=ordered)
        else:
            option = Option(_spelled(ordered), {"categories": ordered})
            self._ask(
                "has answers in words whose order is not known, so it was read from how people answered. Is it right?",
                [option],
            )

    def _scores(self, categories: Categories) -> tuple[np.ndarray, np.ndarray]:
        scale = scale_of(self.name, self.columns, categories, None, (*self.stated_missing, *self.scale.missing))
        return category_scores(scale.codes, len(categories), in_order=self.answers.is_numeric)

    def _ends_go_together(self, codes: Categories) -> bool:
        """Whether those who choose one end code also favour the other. That is a style, not a wrong order."""
        chosen = scale_of(self.name, self.columns, codes, None, (*self.stated_missing, *self.scale.missing)).codes[
            :3000
        ]
        counts = np.stack([(chosen == at).sum(axis=1) for at in range(len(codes))], axis=1)
        lift = counts.T @ counts / np.maximum(np.outer(counts.sum(axis=0), counts.sum(axis=0)), 1)
        return len(codes) > 3 and bool(lift[0, -1] > min(lift[0, 1:-1].mean(), lift[-1, 1:-1].mean()) * 1.15)

    def _outliers(self) -> list[Answer]:
        """Codes that lie off the longest run of whole numbers."""
        runs = [[self.answers.numbers[0]]]
        for low, high in pairwise(self.answers.numbers):
            runs += [[high]] if high - low > 3 else []
            runs[-1] += [] if high - low > 3 else [high]
        main = max(runs, key=lambda run: sum(self.answers.given[code] for code in run))
        odd: list[Answer] = [code for code in self.answers.numbers if code not in main or code % 1]
        return odd if sum(self.answers.given[code] for code in odd) < 0.02 * self.answers.given.total() else []


def _mirrored(ordered: Categories, places: dict[Answer, float]) -> Categories | None:
    """With the end that is missing, where "strongly agree" has no "strongly disagree" opposite it."""
    for words in (ordered, ordered[::-1]):
        low, high = words[0], words[-1]
        if (
            len(words) > 2
            and places[low] * places[high] < 0
            and places[words[-2]] == -places[low]
            and not any(map(str.isdigit, str(low)))
        ):
            core, opposite = (meaning_of(str(word)).core for word in (high, low))
            if core and core != opposite and meaning_of(str(high)).weight > 1 and core in str(high).casefold():
                completed = (str(high).casefold().replace(core, opposite).capitalize(), *words)
                return completed if words is ordered else completed[::-1]
    return None


def _is_monotone(codes: Sequence[Answer]) -> bool:
    return list(codes) == sorted(codes)


def _spelled(answers: Sequence[Answer] | Iterator[Answer]) -> str:
    return ", ".join(map(str, answers))
