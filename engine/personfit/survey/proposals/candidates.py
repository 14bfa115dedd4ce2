"""Which columns could be ratings, each judged by itself."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from personfit.caching import computed
from personfit.survey.column import Answer, Column, plain
from personfit.survey.platforms import is_named, platforms_of
from personfit.survey.proposals import names
from personfit.survey.proposals.answers import LONGEST_ANSWER, MOST_ANSWERS, Answers, answers_in
from personfit.survey.proposals.exclusions import is_consent
from personfit.survey.proposals.names import FEWEST_ITEMS
from personfit.survey.proposals.questions import OTHER, UNSCREENED, Role
from personfit.survey.table import Table
from personfit.survey.vocabulary import order_of

STEADY_RUN = 4  # items that show a format
RECENT_ITEMS = 40  # those that a new one is compared with
MOST_CELLS = 1200


@dataclass(frozen=True)
class Candidate:
    """A column with few enough answers to be a rating."""

    column: Column
    answers: Answers
    stem: str
    place: int  # among the columns that have answers and no other role

    @computed
    def wordings(self) -> frozenset[Answer]:
        """Empty for bare codes."""
        column = self.column
        labels = [
            label for code, label in column.labels.items() if not (isinstance(code, str) or code in column.missing)
        ]
        words = () if self.answers.is_numeric else self.answers.usual
        return frozenset(map(plain, column.levels or labels or words))

    @computed
    def width(self) -> float:
        """Of the range of codes; 0 where everybody gave the same answer."""
        codes = [code for code, times in self.answers.tally.items() if times > 1] or self.answers.numbers or [0]
        return 100 if self.answers.could_be_a_slider else codes[-1] - codes[0]

    @computed
    def named_as(self) -> str:
        """What its name suggests, if not a rating."""
        if names.is_demographic(self.column):
            return "a background question"
        if names.is_called(self.column, names.DESIGN):
            return "a part of the study's design"
        return "bookkeeping" if names.is_paradata(self.column) else ""


@dataclass
class Sorting:
    blocks: dict[str, list[Column]] = field(default_factory=dict)  # in the file's order
    passed_over: dict[str, Role] = field(default_factory=dict)  # every other column that was looked at

    def pass_over(self, run: Iterable[Candidate], role: str, reason: str) -> None:
        fellows = tuple(candidate.column.name for candidate in run)
        self.passed_over |= dict.fromkeys(fellows, Role(role, reason, fellows))


def candidates_in(
    table: Table, taken: Collection[str], missing: Collection[Answer], sorting: Sorting
) -> list[Candidate]:
    """The columns not yet taken that may be items. `sorting` learns why the others are none."""
    free = [column for name, column in table.columns.items() if name not in taken]
    sorting.passed_over |= {column.name: Role(OTHER, "it is empty") for column in free if not column.has_answers}
    columns = [column for column in free if column.name not in sorting.passed_over]
    stems = names.stems_of(columns)
    platforms = platforms_of(table.columns)
    sizes = Counter(stems)
    candidates = []
    for place, (column, stem) in enumerate(zip(columns, stems)):
        writer = next((entry.name for entry in platforms if is_named(column.name, entry.bookkeeping)), "")
        found = _ratings_in(column, missing, is_numbered=sizes[stem] >= FEWEST_ITEMS and not names.is_generic(stem))
        if writer and (isinstance(found, Role) or len(found.words) < 3 or not order_of(found.usual)):
            found = Role(OTHER, f"the bookkeeping of {writer}")
        if isinstance(found, Role):
            sorting.passed_over[column.name] = found
        else:
            candidates.append(Candidate(column, found, stem, place))
    # One name over clock times, counts and ratings is a form's, and does not make its ratings one scale.
    ratings = Counter(candidate.stem for candidate in candidates)
    forms = {stem for stem in ratings if sizes[stem] > 1.5 * ratings[stem] and not names.is_generic(stem)}
    return [replace(item, stem=item.column.name) if item.stem in forms else item for item in candidates]


def _ratings_in(column: Column, missing: Collection[Answer], is_numbered: bool) -> Role | Answers:
    """Its answers if they could be ratings, and otherwise what it is."""
    if "___" in column.name:
        return Role(OTHER, "a tick box")
    if is_consent(column):
        return Role(OTHER, "a question of consent")
    if len(column.cells) > MOST_CELLS or sum(isinstance(answer, str) for answer in column.counts) > 8 * MOST_ANSWERS:
        return Role(OTHER, f"{len(column.cells):,} different values")
    answers = answers_in([column], missing)
    answers = answers.without(answers.oddities)
    if not answers.given:
        return Role(OTHER, "it holds only non-answers")
    if answers.could_be_a_slider:
        return answers
    if max(map(len, answers.words), default=0) > LONGEST_ANSWER:
        return Role(OTHER, "open text")
    if len(answers.given) > MOST_ANSWERS or (answers.is_numeric and answers.fractions):
        role = UNSCREENED if is_numbered and answers.is_numeric else OTHER
        return Role(role, "numbers with fractions" if answers.fractions else f"over {MOST_ANSWERS} different values")
    return answers
