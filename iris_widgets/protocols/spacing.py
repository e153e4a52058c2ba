"""Find conditions that all differ from one another in several places: the words of a binary code."""

from collections.abc import Iterator
from math import comb

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.bool_]

_LARGEST = {
    4: {9: 20, 10: 40, 11: 72, 12: 144, 13: 256, 14: 512, 15: 1024, 16: 2048},
    6: {12: 24, 13: 32, 14: 64, 15: 128, 16: 256},
    8: {16: 32, 17: 36, 20: 256, 24: 4096},
}
"""The proven sizes of the largest codes, by distance and length, where Plotkin's bound does not give them."""

_POOL, _POOLS, _MOST_LINEAR_BITS = 4096, 25, 24
_GREEDY_TRIES, _LINEAR_TRIES = 3, 30


def most_words(bits: int, distance: int) -> int:
    """Return a number of words that no code can exceed: the least of Hamming's bound, Plotkin's, and known sizes."""
    if distance % 2:  # a parity bit adds one to an odd distance
        return most_words(bits + 1, distance + 1)
    if bits < distance:
        return 1
    bounds = [2 * most_words(bits - 1, distance), _LARGEST.get(distance, {}).get(bits, 2**bits)]
    bounds.append(2 ** (bits - 1) // sum(comb(bits - 1, flips) for flips in range(distance // 2)))
    return min(*bounds, 2 * (distance // (2 * distance - bits))) if 2 * distance > bits else min(bounds)


def all_words(bits: int) -> Words:
    """List every word, counting up from all off."""
    return _unpacked(np.arange(2**bits), bits)


def spread_words(wanted: int, distance: int, taken: Words, rng: np.random.Generator) -> Words:
    """Draw up to `wanted` words that are `distance` apart, and not `taken`.

    Greedy passes over shuffled words are the most random, but stall far below what is possible. So there are
    draws from shifted linear codes too. Of the largest sets, the one whose factors correlate least is returned.
    """
    bits, used = taken.shape[1], {word.tobytes() for word in taken}

    def free(words: Words) -> Words:
        return words[[word.tobytes() not in used for word in words]]

    def pools() -> Iterator[Words]:
        if 2**bits <= _POOL:
            yield free(rng.permutation(all_words(bits)))
        else:
            yield from (free(rng.random((_POOL, bits)) < 0.5) for _ in range(_POOLS))

    found = [_greedy(pools(), wanted, distance, bits) for _ in range(_GREEDY_TRIES)]
    if max(map(len, found)) < wanted and bits <= _MOST_LINEAR_BITS:
        basis = _lexicode_basis(bits, distance)
        for _ in range(_LINEAR_TRIES):
            messages = rng.choice(2 ** len(basis), min(2 ** len(basis), wanted + len(taken)), replace=False)
            words = _unpacked(messages, len(basis)).astype(int) @ basis % 2 == 1
            found.append(free(rng.permutation(words, axis=1) ^ (rng.random(bits) < 0.5))[:wanted])
    return max(found, key=lambda words: (len(words), -_entanglement(words)))


def _greedy(pools: Iterator[Words], wanted: int, distance: int, bits: int) -> Words:
    chosen, most_alike = np.zeros((0, bits), np.float32), bits - 2 * distance  # as signs, whose products measure that
    while len(chosen) < wanted and (pool := next(pools, None)) is not None:
        signs = np.where(pool, np.float32(1), np.float32(-1))
        signs = signs[(signs @ chosen.T <= most_alike).all(1)]
        while len(signs) and len(chosen) < wanted:
            chosen, signs = np.vstack([chosen, signs[0]]), signs[signs @ signs[0] <= most_alike]
    return chosen > 0


def _lexicode_basis(bits: int, distance: int) -> Words:
    """Take, again and again, the first word that is far enough from all so far. Those words form a linear code."""
    weights, numbers, basis = np.zeros(1, np.int8), np.arange(2**bits, dtype=np.int32), []
    for _ in range(bits):
        weights = np.append(weights, weights + 1)
    near = weights < distance
    while not near.all():
        basis.append(int(near.argmin()))
        near |= near[numbers ^ basis[-1]]
    return _unpacked(np.array(basis, int), bits)


def _unpacked(numbers: NDArray[np.integer], bits: int) -> Words:
    return np.asarray(numbers[:, None] >> np.arange(bits)[::-1] & 1, bool)


def _entanglement(words: Words) -> float:
    """Measure how far the factors are from being on half of the time, and independently."""
    signs = np.column_stack([np.ones(len(words)), 2.0 * words - 1])
    return float(np.sum((signs.T @ signs) ** 4))
