"""Rounds, their plans and their progress."""

from collections.abc import Sequence

from corpusmith.core.errors import counted
from corpusmith.corpus.rounds import RoundSummary
from corpusmith.report.view import Table, View


def round_view(round: RoundSummary) -> View:
    facts = [counted(round.items, "item")]
    if round.answers:
        facts.append(f"{counted(round.answers, 'answer')} for each")
    if round.layers:
        facts.append(f"layer{'s' * (len(round.layers) > 1)} {', '.join(round.layers)}")
    lines = [f"Round {round.name} is {_state(round)}: {', '.join(facts)}."]
    if round.pilot:
        lines.append("It is a pilot: its answers count only where --round names it.")
    return lines


def rounds_view(rounds: Sequence[RoundSummary]) -> View:
    if not rounds:
        return ["There are no rounds yet. Make one with `corpusmith round create NAME`."]
    rows = [
        [
            round.name,
            _state(round) + ", pilot" * round.pilot,
            ", ".join(round.layers),
            "yes" if round.has_guidelines else "–",
            f"{round.items:,}",
            str(round.answers or "–"),
        ]
        for round in rounds
    ]
    headers = ["round", "state", "layers", "guidelines", "items", "answers wanted"]
    return [Table(headers, rows, align="llllr")]


def _state(round: RoundSummary) -> str:
    return "closed" if round.closed else "open"
