"""Baseline profile: now and then a picture as it is, and between those each picture's difference from the last."""

import re

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_tools.reports.h264.cavlc import CHROMA_DC, Ints, block_codes, packed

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


_LUMA, _CHROMA = _synthesis()


class Encoder:
    def __init__(self, size: tuple[int, int]) -> None:
        """Both sides must be even."""
        self._across, self._down = (-(-side // 16) for side in size)
        self._margins = 16 * self._across - size[0], 16 * self._down - size[1]
        self._count = 0
        self._shown: list[Floats] = []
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
        self._shown = [each.astype(np.float32) for each in blocks]
        header_bits = f"{_ue(0)}{_ue(7)}{_ue(0)}{0:08b}{_ue(keys % 2)}001{_ue(1)}{_ue(25)}"
        raw = _RAW.join(each.tobytes() + colours.tobytes() for each, colours in zip(luma, colour, strict=True))
        return self._parameters() + _unit(0x65, _bytes(header_bits) + raw + b"\x80")

    def _difference(self, blocks: list[Pixels]) -> Ints:
        levels = []
        for wanted, shown, synthesis in zip(blocks, self._shown, (_LUMA, _CHROMA), strict=True):
            # The waves are orthogonal, so the transpose undoes them but for their lengths.
            exact = (wanted - shown) @ (synthesis.T * 64) / (64 * (synthesis**2).sum(axis=1))
            levels.append(np.trunc(exact + np.copysign(np.float32(_ROUNDING), exact)))
            np.clip(shown + np.floor(levels[-1] @ synthesis + 0.5), 0, 255, out=shown)
        luma, colour = levels[0].reshape(-1, 16, 16), levels[1].reshape(-1, 2, 64)
        detail = colour[..., 4:].reshape(-1, 2, 4, 15)
        ordered = np.zeros((len(luma), len(_SIZES), 16), np.int16)
        ordered[:, :16], ordered[:, 16:18, :4] = luma[:, _BLOCK_ORDER], colour[..., :4]
        ordered[:, 18:, :15] = detail.reshape(-1, 8, 15)
        contexts = np.full(ordered.shape[:2], CHROMA_DC)
        contexts[:, :16] = self._contexts(luma, 4)[:, _BLOCK_ORDER]
        contexts[:, 18:] = np.hstack([self._contexts(detail[:, plane], 2) for plane in (0, 1)])
        prefixes = np.tile([_UNMOVED] + [_code("")] * (len(_SIZES) - 1), len(luma))
        return block_codes(ordered.reshape(-1, 16), np.tile(_SIZES, len(luma)), contexts.ravel(), prefixes)

    def _contexts(self, levels: Floats, side: int) -> Ints:
        """The mean count of coefficients in the blocks to the left and above, of those that the picture has."""
        counts = np.count_nonzero(levels, axis=-1).reshape(self._down, self._across, side, side)
        grid = counts.swapaxes(1, 2).reshape(self._down * side, -1)
        means = np.zeros_like(grid)
        means[0, 1:], means[1:, 0] = grid[0, :-1], grid[:-1, 0]
        means[1:, 1:] = (grid[1:, :-1] + grid[:-1, 1:] + 1) >> 1
        return _tiles(means, side).reshape(len(levels), -1)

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


def _tiles(planes: Pixels, side: int) -> Pixels:
    """Each plane's squares, row by row."""
    *rest, height, width = planes.shape
    squares = planes.reshape(*rest, height // side, side, width // side, side).swapaxes(-2, -3)
    return squares.reshape(*rest, -1, side, side)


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
