"""Improving a placement by moving and swapping units between parts.

The cost of a placement adds up, over the parts,

    Σ weight(label) · (its share in the part − its share in the whole)²
    + weight(size) · (size / target − 1)²
    + a penalty for each label that the part lacks.

Taking shares over the target size makes this a quadratic in the parts' counts, so the change from
every possible swap between two parts is one matrix product. The search takes the best swap until
none helps, then shakes the placement and descends again (iterated local search). Its effort is
counted in steps, never in seconds, so a seed gives the same result on a slower machine.

Where a few large groups rule out an even split, the square of the worst deviation joins the cost
and outweighs the others, since that is the one a reader of the split will notice.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from corpusmith.core.arrays import Bools, Floats, Ints

_SIZE_WEIGHT = 0.08
_LABEL_WEIGHT = 0.01
"""Both relative to the square of the worst deviation, which weighs 1."""
_LACKING = 0.2
"""A part without some label costs as much as a share that is off by this much."""
_OFF_COUNT, _EMPTY_PART = 1e3, 1e9
_CANDIDATES = 96
_STEPS = 4000
_PATIENCE = 60
_CLOSE = 0.005
"""Shares and sizes this close to their aims are not worth another shake."""
_TINY = 1e-13


@dataclass(frozen=True, eq=False)
class Aim:
    """What the parts should be. In `totals`, as in all counts here, column 0 is the size.

    `wanted` (parts × columns) says which labels a part should not lack. With `exact`, the sizes
    come before everything else.
    """

    sizes: Ints
    totals: Floats
    weights: Floats
    wanted: Bools
    exact: bool


class Search:
    """Units with the same counts are interchangeable, so they are held as patterns.

    `held[k, p]` is how many movable units of pattern `p` part `k` has, and `counts` is what the
    parts hold in all, unmovable units included.
    """

    def __init__(
        self, aim: Aim, patterns: Floats, held: Ints, counts: Floats, rng: np.random.Generator
    ) -> None:
        self.aim, self.rng = aim, rng
        # One more pattern, of nothing: to swap with it is to move.
        self.patterns = np.vstack([patterns, np.zeros(patterns.shape[1])])
        self.nothing = len(patterns)
        self.held = np.hstack([held, np.zeros((len(held), 1), dtype=held.dtype)])
        self.counts = counts.copy()
        self.shares = aim.totals / aim.totals[0]
        self.shares[0] = 0
        self.scale = np.sqrt(_LABEL_WEIGHT * aim.weights)
        self.scale[0] = np.sqrt(_SIZE_WEIGHT)
        self.vectors = self._centred(self.patterns)
        self.norms = (self.vectors**2).sum(axis=1)
        self.stiffness = 1 / np.maximum(aim.sizes, 1) ** 2
        one_item = (aim.weights[1:].max(initial=0) * self.stiffness).max()
        self.penalty = aim.wanted * max(_LACKING**2, 4 * one_item)
        self.penalty[:, 0] = aim.wanted[:, 0] * _EMPTY_PART
        self.steps = _STEPS + 20 * len(held)
        self.mind_worst = False

    def run(self) -> Ints:
        """The best `held` found."""
        parts = len(self.held)
        self._descend(set(range(parts)))
        if not self.aim.exact and len(self.shares) > 1 and not self._close():
            self.mind_worst = True
            self._descend(set(range(parts)))
        best = self._cost(), self.held.copy(), self.counts.copy()
        idle = 0
        while self.steps > 0 and idle < min(_PATIENCE, 2 * self.nothing) and not self._close():
            self._descend(self._shake())
            if (cost := self._cost()) < best[0] * (1 - 1e-9):
                best, idle = (cost, self.held.copy(), self.counts.copy()), 0
            else:
                self.held, self.counts, idle = best[1].copy(), best[2].copy(), idle + 1
        return best[1][:, :-1]

    def _centred(self, counts: Floats) -> Floats:
        centred: Floats = (counts - counts[..., :1] * self.shares) * self.scale
        return centred

    def _errors(self, parts: list[int] | slice) -> Floats:
        errors = self._centred(self.counts[parts])
        errors[:, 0] -= self.aim.sizes[parts] * self.scale[0]
        return errors

    def _cost(self) -> float:
        cost = (self._errors(slice(None)) ** 2).sum(axis=1) @ self.stiffness
        cost += (self.penalty * (self.counts == 0)).sum()
        if self.aim.exact:
            cost += _OFF_COUNT * np.abs(self.counts[:, 0] - self.aim.sizes).sum()
        if self.mind_worst:
            cost += self._powers(self.counts).sum() ** 0.25
        return float(cost)

    def _powers(self, counts: Floats) -> Floats:
        """Σ deviation⁸ over the labels. Its 8th root is a smooth stand-in for the largest."""
        off = counts[..., 1:] / np.maximum(counts[..., :1], 1) - self.shares[1:]
        off *= off
        off *= off
        powers: Floats = np.einsum("...l,...l->...", off, off)
        return powers

    def _worst_change(self, a: int, b: int, given: Floats, taken: Floats) -> Floats:
        others = np.delete(self._powers(self.counts), [a, b]).sum()
        flow = given[:, None] - taken
        after = others + self._powers(self.counts[a] - flow) + self._powers(self.counts[b] + flow)
        worst: Floats = np.sqrt(np.sqrt(after))
        self.steps -= flow.size // 10_000
        return worst - float(worst[-1, -1])

    def _close(self) -> bool:
        """Whether nothing is lacking that could be had, and all is within an item or `_CLOSE`."""
        off = np.abs(self._errors(slice(None)) / self.scale)
        allowed = np.maximum(_CLOSE * self.aim.sizes, 1 - 1e-9)[:, None]
        having = (self.aim.wanted & (self.counts > 0)).sum(axis=0)
        possible = np.minimum(self.aim.wanted.sum(axis=0), self.aim.totals)
        inexact = self.aim.exact and off[:, 0].max() > 0.5
        return bool((off <= allowed).all() and (having >= possible).all() and not inexact)

    def _descend(self, changed: set[int]) -> None:
        while changed and self.steps > 0:
            pairs, changed = self._pairs(changed), set()
            for a, b in pairs:
                for _ in range(8):
                    if self.steps <= 0 or not self._improve(a, b):
                        break
                    changed |= {a, b}

    def _pairs(self, changed: set[int]) -> list[tuple[int, int]]:
        """The pairs of parts to try: all that have a changed one, or a sample among many parts."""
        parts = len(self.held)
        if parts <= 12:
            pairs = [pair for pair in combinations(range(parts), 2) if changed.intersection(pair)]
        else:
            others = self.rng.integers(1, parts, (len(changed), 8)).tolist()
            pairs = [
                (part, (part + step) % parts)
                for part, steps in zip(sorted(changed), others, strict=True)
                for step in steps
            ]
        return [pairs[at] for at in self.rng.permutation(len(pairs))]

    def _improve(self, a: int, b: int) -> bool:
        """Make the best swap between two parts, if any lowers the cost."""
        errors = self._errors([a, b])
        pull = self.stiffness[a] * errors[0] - self.stiffness[b] * errors[1]
        stiffness = self.stiffness[a] + self.stiffness[b]
        out, back = self._candidates(a, b, pull), self._candidates(b, a, -pull)
        self.steps -= 1 + len(out) * len(back) * len(pull) // 400_000
        leaving, coming = self.vectors[out], self.vectors[back]
        change = (-2 * stiffness) * (leaving @ coming.T)
        change += (stiffness * self.norms[out] - 2 * leaving @ pull)[:, None]
        change += stiffness * self.norms[back] + 2 * coming @ pull
        given, taken = self.patterns[out], self.patterns[back]
        change += self._lacking(a, given, taken) + np.transpose(self._lacking(b, taken, given))
        if self.aim.exact:
            flow = given[:, :1] - taken[:, 0]
            over_a, over_b = self.counts[[a, b], 0] - self.aim.sizes[[a, b]]
            off = np.abs(over_a - flow) + np.abs(over_b + flow) - abs(over_a) - abs(over_b)
            change += _OFF_COUNT * off
        if self.mind_worst:
            change += self._worst_change(a, b, given, taken)
        least = change.min()
        if least > -_TINY:
            return False
        # Rounding differs between machines, so it must not choose among equally good swaps.
        ties = np.flatnonzero(change <= least * (1 - 1e-7))
        row, column = divmod(int(ties[self.rng.integers(len(ties))]), len(back))
        i, j = int(out[row]), int(back[column])
        self._swap(a, b, i, j, self._times(a, b, i, j, pull / stiffness))
        return True

    def _candidates(self, part: int, other: int, pull: Floats) -> Ints:
        """The patterns that `part` could give: all, or the most promising and a random sample."""
        held = np.flatnonzero(self.held[part])
        if len(held) > _CANDIDATES:
            stiffness = self.stiffness[part] + self.stiffness[other]
            promise = 2 * (self.vectors @ pull)[held] - stiffness * self.norms[held]
            if (lacks := np.flatnonzero(self.counts[other] == 0)).size:
                promise += (self.patterns[:, lacks][held] > 0) @ self.penalty[other, lacks]
            ranked = held[np.argsort(-promise.astype(np.float32), kind="stable")]
            top = _CANDIDATES // 3
            sample = self.rng.choice(ranked[top:], _CANDIDATES - top, replace=False)
            held = np.concatenate([ranked[:top], sample])
        return np.append(held, self.nothing)

    def _lacking(self, part: int, given: Floats, taken: Floats) -> Floats | float:
        """The change in the part's penalties, for each pattern given and each taken."""
        counts = self.counts[part]
        at_risk = np.flatnonzero((given.max(axis=0) >= counts) & self.aim.wanted[part])
        if not at_risk.size:
            return 0.0
        penalty = self.penalty[part, at_risk]
        lacks = ((given[:, at_risk] == counts[at_risk]) * penalty) @ (taken[:, at_risk] == 0).T
        change: Floats = lacks - lacks[-1, -1]
        return change

    def _times(self, a: int, b: int, i: int, j: int, pull: Floats) -> int:
        """How often to repeat a good swap at once, short of taking a part's last such unit."""
        step = self.vectors[i] - self.vectors[j]
        if i == j or self.mind_worst or (self.aim.exact and step[0]):
            return 1
        spare = [self.held[k, p] - 1 for k, p in ((a, i), (b, j)) if p != self.nothing]
        return max(1, min(int(step @ pull / (step @ step) + 1e-6), *spare))

    def _swap(self, a: int, b: int, i: int, j: int, times: int = 1) -> None:
        """Part `a` gives pattern `i` to part `b`, for pattern `j`."""
        flow = times * (self.patterns[i] - self.patterns[j])
        self.counts[a] -= flow
        self.counts[b] += flow
        for source, target, pattern in ((a, b, i), (b, a, j)):
            if pattern != self.nothing:
                self.held[source, pattern] -= times
                self.held[target, pattern] += times

    def _shake(self) -> set[int]:
        """Swap a few units at random; the parts that changed."""
        changed: set[int] = set()
        for _ in range(self.rng.integers(2, 5)):
            a, b = self.rng.choice(len(self.held), 2, replace=False).tolist()
            i, j = (
                int(self.rng.choice(held)) if len(held) else self.nothing
                for held in map(np.flatnonzero, self.held[[a, b]])
            )
            self._swap(a, b, i, j)
            changed |= {a, b}
        return changed
