"""The entropy code for blocks of quantised coefficients (clause 9.2), for all blocks of a picture at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
CHROMA_DC = -1
"""The context of a block of four mean colours. That of any other is the mean count of its neighbours' coefficients."""


def _table(*rows: str) -> Ints:
    """A code is a number whose highest bit only marks where it starts. The rows give them in hexadecimal."""
    codes = [[int(word, 16) for word in row.split()] for row in rows]
    return np.array([row + [1] * (max(map(len, codes)) - len(row)) for row in codes])


_TOKENS = _table(
    "5 1 1 1 47 3 1 1 44 46 9 1 43 83 82 45 42 103 102 80",
    "3 1 1 1 45 5 1 1 107 44 9 1 207 106 85 23 407 206 105 43 807 406 205 84 200f 806 405 104 200b 200e 805 204 "
    "2008 200a 200d 404 400f 400e 2009 804 400b 400a 400d 200c 800f 800e 4009 400c 800b 800a 800d 4008 1000f 8001 "
    "8009 800c 1000b 1000e 1000d 8008 10007 1000a 10009 1000c 10004 10006 10005 10008",
    "7 1 1 1 4b 6 1 1 47 27 b 1 87 4a 49 15 107 46 45 14 104 86 85 26 207 106 105 48 80f 206 205 44 80b 80e 80d 84 "
    "100f 80a 809 204 100b 100e 100d 80c 1008 100a 1009 808 200f 200e 200d 100c 200b 200a 2009 200c 2007 400b 2006 "
    "2008 4009 4008 400a 2001 4007 4006 4005 4004",
    "1f 1 1 1 4f 1e 1 1 4b 2f 1d 1 48 2c 2e 1c 8f 2a 2b 1b 8b 28 29 1a 89 4e 4d 19 88 4a 49 18 10f 8e 8d 2d 10b 10e "
    "8a 4c 20f 10a 10d 8c 20b 20e 109 10c 208 20a 20d 108 40d 207 209 20c 409 40c 40b 40a 405 408 407 406 401 404 "
    "403 402",
    " ".join(["43 1 1 1", *(f"{64 + code:x}" for code in range(64))]),
)
"""Table 9-5: by context, and by four times the count of coefficients plus that of the ones at their end."""
_ROW_OF = np.digitize([*range(17), CHROMA_DC], (0, 2, 4, 8)) * _TOKENS.shape[1]
"""By context: where its row of that table starts."""
_TOTAL_ZEROS = _table(
    "3 b a 13 12 23 22 43 42 83 82 103 102 203 202 201",
    "f e d c b 15 14 13 12 23 22 43 42 41 40",
    "15 f e d 14 13 c b 12 23 22 41 21 40",
    "23 f 15 14 e d c 13 b 12 22 21 20",
    "15 14 13 f e d c b 12 21 11 20",
    "41 21 f e d c b a 11 9 40",
    "41 21 d c b 7 a 11 9 40",
    "41 11 21 b 7 6 a 9 40",
    "41 40 11 7 6 9 5 21",
    "21 20 9 7 6 5 11",
    "10 11 9 a 3 b",
    "10 11 5 3 9",
    "8 9 3 5",
    "4 5 3",
    "2 3",
    "3 5 9 8",
    "3 5 4",
    "3 2",
)
"""Tables 9-7 to 9-9: by the count of coefficients, and of the zeros among them. Then those for mean colours."""
_RUNS = _table(
    "3 2",
    "3 5 4",
    "7 6 5 4",
    "7 6 5 9 8",
    "7 6 b a 9 8",
    "7 8 9 b a d c",
    "f e d c b a 9 11 21 41 81 101 201 401 801",
)
"""Table 9-10: by the count of zeros that are left, and of those that come next."""


class Levels(NamedTuple):
    """The coefficients that are not zero: by block, and in each from the last to the first."""

    block: Ints
    place: Ints
    """In the order of the scan."""
    levels: Ints
    counts: Ints
    """For each block of the picture."""


def block_codes(found: Levels, sizes: Ints, contexts: Ints, prefix: int, group: int) -> Ints:
    """Each block has `sizes` places. The code `prefix` goes before each `group` of blocks."""
    block, place, levels, counts = found
    firsts = np.cumsum(counts) - counts
    rank = np.arange(len(block)) - firsts[block]
    large_so_far = np.cumsum(np.abs(levels) > 1)
    is_one = (rank < 3) & (large_so_far == np.append(0, large_so_far)[firsts][block])
    ones = np.bincount(block[is_one], minlength=len(counts))
    zeros_below = place - (counts[block] - 1 - rank)

    numbers = np.arange(len(counts))
    starts = 2 * firsts + numbers + numbers // group + 1
    codes = np.ones(starts[-1] + 1 + 2 * counts[-1], np.int64)
    codes[starts[::group] - 1] = prefix
    codes[starts] = _TOKENS.take(_ROW_OF.take(contexts) + 4 * counts + ones)
    slots = starts[block] + 1 + rank
    codes[slots[is_one]] = 2 + (levels[is_one] < 0)
    others = np.flatnonzero(~is_one)
    owner = block[others]
    codes[slots[others]] = _level_codes(levels[others], rank[others] - ones[owner], counts[owner], ones[owner])
    gappy = np.flatnonzero((counts > 0) & (counts < sizes))
    row = counts[gappy] - 1 + 15 * (contexts[gappy] == CHROMA_DC)
    codes[starts[gappy] + 1 + counts[gappy]] = _TOTAL_ZEROS[row, zeros_below[firsts[gappy]]]
    runs = np.flatnonzero((zeros_below > 0) & (rank < counts[block] - 1))
    left = zeros_below[runs]
    codes[slots[runs] + counts[block[runs]] + 1] = _RUNS[np.minimum(left, 7) - 1, left - zeros_below[runs + 1]]
    return codes


def packed(codes: Ints) -> bytes:
    """One after another, with zeros to fill the last byte. No code may be over 31 bits long."""
    lengths = (codes.astype(np.float64).view(np.int64) >> 52) - 1023  # The exponent: the place of the highest bit.
    ends = np.cumsum(lengths)
    # Some code ends in each word of 32 bits. The first of them may have begun in the word before.
    firsts = np.searchsorted(ends, np.arange(0, ends[-1], 32), side="right")
    pairs = np.bitwise_or.reduceat((codes - (1 << lengths)) << (-ends & 31), firsts)
    words: Ints = pairs | np.append(pairs[1:] >> 32, 0)
    return words.astype(">u4").tobytes()[: (ends[-1] + 7) // 8]


def _level_codes(levels: Ints, rank: Ints, counts: Ints, ones: Ints) -> Ints:
    """The length of a level's suffix grows with the levels before it in its block."""
    sizes = np.abs(levels)
    suffix = ((counts > 10) & (ones < 3)).astype(np.int64)
    for step in range(1, rank.max(initial=0) + 1):
        before = np.flatnonzero(rank == step) - 1
        grown = np.maximum(suffix[before], 1)
        suffix[before + 1] = np.minimum(grown + (sizes[before] > 3 << (grown - 1)), 6)
    value = 2 * sizes - 2 + (levels < 0) - 2 * ((rank == 0) & (ones < 3))
    escape = np.maximum(15 << suffix, 30)
    cases = [value >= escape, (suffix == 0) & (value >= 14)]
    prefix, bits = np.select(cases, [15, 14], value >> suffix), np.select(cases, [12, 4], suffix)
    rest = np.select(cases, [value - escape, value - 14], value & ((1 << suffix) - 1))
    return np.asarray((((2 << prefix) | 1) << bits) | rest)
