"""The work that one visitor can come back to: in memory, and on disk where there is a journal."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from personfit.errors import InputError
from personfit.storage.journal import Journal, Review


@dataclass
class Reviews:
    """If the disk fails the work still stands, and `problem` says that a crash would lose it."""

    journal: Journal | None = None
    problem: str = ""
    _in_memory: dict[str, Review] = field(default_factory=dict)

    def keep(self, review: Review, replacing: Sequence[Review] = ()) -> None:
        for old in replacing:
            self._in_memory.pop(old.key, None)
        self._in_memory[review.key] = review
        self.problem = ""
        if self.journal:
            try:
                self.journal.record(review, replacing)
            except InputError as error:
                self.problem = str(error)

    def of(self, content: str, digest: str) -> list[Review]:
        """Those of this file or this table, newest first."""
        found = {}
        if self.journal:
            try:
                found = {review.key: review for review in self.journal.recall(content, digest)}
            except InputError as error:
                self.problem = str(error)
        found |= {key: r for key, r in self._in_memory.items() if r.content == content or r.digest == digest}
        return sorted(found.values(), key=lambda review: review.changed, reverse=True)

    def latest(self, key: str) -> list[Review]:
        """That review as it was last kept; empty if it never was."""
        return [self._in_memory[key]] if key in self._in_memory else []

    def of_this_visit(self, digest: str) -> Review | None:
        """The last work that this visitor did on the table, if any."""
        found = [review for review in self._in_memory.values() if review.digest == digest]
        return max(found, key=lambda review: review.changed, default=None)
