"""Baseline profile: now and then a picture as it is, and between those each picture's difference from the last."""

import re

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_tools.reports.h264.cavlc import CHROMA_DC, Ints, Levels, block_codes, packed

KEY_EVERY = 100
_QP, _SCALES = 29, 16 * np.array([18, 23, 29])
"""The quantiser, and its steps for a coefficient with no, one or two odd frequencies (clause 8.5.9)."""
_ROUNDING = 0.25
"""Under a half, so that noise is not worth a code."""
_ZIGZAG = [0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15]
_BLOCK_ORDER = [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]
_SIZES = [16] * 16 + [4] * 2 + [15] * 8
"""A macroblock's blocks: brightness, both colours' means, and their detail."""
_UNMOVED = 0b1_1_1_11_0001101_1
"""As a code: none skipped, one partition, no motion, every block coded, the same quantiser."""
_RAW = b"\x0d\x00"
"""The start of a macroblock that is not compressed."""


def _synthesis() -> tuple[Floats, Floats]:
    """From levels to pixels, for a block of brightness and for four of colour. At these steps no decoder rounds."""
    waves = np.array([[1, 1, 1, 1], [1, 0.5, -0.5, -1], [1, -1, -1, 1], [0.5, -1, 1, -0.5]])
    odd = np.arange(4) % 2
    luma = (np.kron(waves, waves) * _SCALES[np.add.outer(odd, odd)].reshape(16, 1))[_ZIGZAG] / 64
    signs = np.array([[1, 1], [1, -1]])
    means = np.kron(np.kron(signs, signs), luma[0] / 2)
    return luma.astype(np.float32), np.vstack([means, np.kron(np.eye(4), luma[1:])]).astype(np.float32)


def _slots() -> tuple[Ints, Ints]:
    """Where a macroblock's levels of brightness and of colour go among its blocks, of 16 places each."""
    places = np.arange(16 * len(_SIZES)).reshape(-1, 16)
    colours = [np.append(places[16 + plane, :4], places[18 + 4 * plane :][:4, :15]) for plane in (0, 1)]
    return places[np.argsort(_BLOCK_ORDER)].ravel(), np.concatenate(colours)


_LUMA, _CHROMA = _synthesis()
_SLOTS = _slots()


class Encoder:
    def __init__(self, size: tuple[int, int]) -> None:
        """Both sides must be even."""
        self._across, self._down = (-(-side // 16) for side in size)
        self._margins = 16 * self._across - size[0], 16 * self._down - size[1]
        self._count = 0
        self._sizes = np.tile(_SIZES, self._across * self._down)
        self._neighbours = _neighbours(self._across, self._down)
        self._has_context = self._neighbours[0] >= 0
        self._lone_contexts = np.where(self._sizes == 4, CHROMA_DC, 0)
        self._shown: list[Pixels] = []
        """The blocks of brightness and of colour, as a decoder has them."""

    def encode(self, pixels: Pixels) -> bytes:
        """One picture's units in the form of Annex B."""
        padded = cv2.copyMakeBorder(pixels, 0, self._margins[1], 0, self._margins[0], cv2.BORDER_REPLICATE)
        luma, colour = np.split(cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420), [len(padded)])
        luma = _tiles(luma, 16)
        colour = np.stack([_tiles(plane, 8) for plane in colour.reshape(2, len(padded) // 2, -1)], axis=1)
        blocks = [_tiles(luma, 4).reshape(-1, 16), _tiles(colour, 4).reshape(-1, 64)]
        keys, number = divmod(self._count, KEY_EVERY)
        self._count += 1
        if number:
            header = _code(f"{_ue(0)}{_ue(5)}{_ue(0)}{number:08b}0001{_ue(1)}")
            return _unit(0x41, packed(np.concatenate([[header], self._difference(blocks), [_code("1")]])))
        self._shown = [each.copy() for each in blocks]
        header_bits = f"{_ue(0)}{_ue(7)}{_ue(0)}{0:08b}{_ue(keys % 2)}001{_ue(1)}{_ue(25)}"
        raw = _RAW.join(each.tobytes() + colours.tobytes() for each, colours in zip(luma, colour, strict=True))
        return self._parameters() + _unit(0x65, _bytes(header_bits) + raw + b"\x80")

    def _difference(self, blocks: list[Pixels]) -> Ints:
        """Most levels are zero, so only the others are worked on."""
        slots, levels = [], []
        for wanted, shown, synthesis, order in zip(blocks, self._shown, (_LUMA, _CHROMA), _SLOTS, strict=True):
            # The waves are orthogonal, so the transpose undoes them but for their lengths.
            exact = cv2.subtract(wanted, shown, dtype=cv2.CV_32F) @ (synthesis.T / (synthesis**2).sum(axis=1))
            found = np.flatnonzero(np.abs(exact) >= 1 - _ROUNDING)
            level = np.trunc((large := exact.take(found)) + np.copysign(np.float32(_ROUNDING), large))
            block, wave = np.divmod(found, len(synthesis))
            is_first = np.diff(block, prepend=-1) > 0
            changed = block[is_first]
            coded = np.zeros((len(changed), len(synthesis)), np.float32)
            coded[np.cumsum(is_first) - 1, wave] = level
            shown[changed] = np.clip(shown.take(changed, axis=0) + np.floor(coded @ synthesis + 0.5), 0, 255)
            macroblock, within = np.divmod(found, len(order))
            slots.append(macroblock * (16 * len(_SIZES)) + order[within])
            levels.append(level)
        slot = np.concatenate(slots)
        in_turn = np.argsort(slot ^ 15, kind="stable")  # A block's last level goes first.
        block, place = slot[in_turn] >> 4, slot[in_turn] & 15
        counts = np.bincount(block, minlength=len(self._sizes))
        left, above = (counts.take(each) for each in self._neighbours)
        contexts = np.where(self._has_context, (left + above + 1) >> 1, self._lone_contexts)
        nonzero = Levels(block, place, np.concatenate(levels)[in_turn].astype(np.int64), counts)
        return block_codes(nonzero, self._sizes, contexts, _UNMOVED, len(_SIZES))

    def _parameters(self) -> bytes:
        """Clauses 7.3.2.1 and 7.3.2.2: level 4, one reference picture, BT.601's colours, no deblocking."""
        right, below = (margin // 2 for margin in self._margins)
        sequence = (
            f"{66:08b}11000000{40:08b}{_ue(0)}{_ue(4)}{_ue(2)}{_ue(1)}0{_ue(self._across - 1)}{_ue(self._down - 1)}11"
            f"1{_ue(0)}{_ue(right)}{_ue(0)}{_ue(below)}"
            f"100110101{1:08b}{1:08b}{6:08b}000000"
        )
        picture = f"{_ue(0)}{_ue(0)}00{_ue(0) * 3}000{_ue(2 * (_QP - 26) - 1)}{_ue(0) * 2}100"
        return _unit(0x67, _bytes(f"{sequence}1")) + _unit(0x68, _bytes(f"{picture}1"))


def _neighbours(across: int, down: int) -> Ints:
    """For each block, those to its left and above. At an edge one stands for both, and -1 for neither."""
    blocks = np.arange(across * down * len(_SIZES)).reshape(down, across, -1)
    neighbours = np.full((2, blocks.size), -1)
    for own, side in ((np.argsort(_BLOCK_ORDER), 4), (np.arange(18, 22), 2), (np.arange(22, 26), 2)):
        grid = blocks[..., own].reshape(down, across, side, side).swapaxes(1, 2).reshape(down * side, -1)
        neighbours[:, grid[0, 1:]], neighbours[:, grid[1:, 0]] = grid[0, :-1], grid[:-1, 0]
        neighbours[:, grid[1:, 1:]] = grid[1:, :-1], grid[:-1, 1:]
    return neighbours


def _tiles(planes: Pixels, side: int) -> Pixels:
    """Each plane's squares, row by row."""
    *rest, height, _ = planes.shape
    lines = np.ascontiguousarray(planes).view(f"V{side}")  # A square's line moves as one item.
    squares = lines.reshape(*rest, height // side, side, -1).swapaxes(-1, -2)
    return np.ascontiguousarray(squares).view(np.uint8).reshape(*rest, -1, side, side)


def _ue(number: int) -> str:
    """The exponential Golomb code."""
    return f"{number + 1:b}".zfill(2 * (number + 1).bit_length() - 1)


def _code(bits: str) -> int:
    return int(f"1{bits}", 2)


def _bytes(bits: str) -> bytes:
    return bytes(np.packbits(np.array(list(bits)) == "1"))


def _unit(kind: int, payload: bytes) -> bytes:
    """A payload must not look like the start of a unit."""
    return bytes([0, 0, 0, 1, kind]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)
