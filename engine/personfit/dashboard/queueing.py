"""What a key or a button on a card does. It acts on the card that the user saw, or not at all."""

from collections.abc import Sequence
from typing import NamedTuple

from personfit.dashboard.data import Data
from personfit.results.decisions import Action
from personfit.results.listing import queue_of
from personfit.results.outcome import Outcome


class Card(NamedTuple):
    row: int
    in_queue: bool


def decide(data: Data, outcome: Outcome, card: Card, action: Action, scales: Sequence[str] = ()) -> None:
    """In the queue, go on to the next without a decision. A card that the queue has left decides nothing."""
    with data.lock:
        if card.in_queue and card.row != data.queued:
            data.news.append("One decision came before the next card was shown, and was not counted.")
            return
        data.decide(outcome, [card.row], action, scales, data.notes.pop((card.row,), None))
        if card.in_queue:
            queue = queue_of(outcome)
            data.queued = queue.next_waiting(card.row) if card.row in queue.rows else None


def move(data: Data, outcome: Outcome, step: int) -> None:
    queue = queue_of(outcome)
    if data.queued is not None and data.queued in queue.rows:
        data.queued = queue.beside(data.queued, step)
