"""The printed board: Fieldbot's ChArUco pattern, or a plain chessboard."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fieldbot_core.values import Floats, Pixels

SQUARES = (7, 5)
PAPERS_MM = {"a4": (297, 210), "a3": (420, 297), "a2": (594, 420), "a1": (841, 594), "a0": (1189, 841)}
TITLE = "Fieldbot's calibration board"
_PX_PER_MM = 5
_MIN_CORNERS = 10


def charuco() -> "cv2.aruco.CharucoBoard":
    return cv2.aruco.CharucoBoard(SQUARES, 1, 0.75, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50))


def write_board(file: Path, paper: str) -> float:
    """Writes a PDF and returns the side of a square in metres."""
    width, height = (side * _PX_PER_MM for side in PAPERS_MM[paper])
    square_mm = int(PAPERS_MM[paper][1] / (SQUARES[1] + 1))
    pattern = Image.fromarray(charuco().generateImage([count * square_mm * _PX_PER_MM for count in SQUARES]))
    page = Image.new("1", (width, height), 1)
    page.paste(pattern, ((width - pattern.width) // 2, (height - pattern.height) // 2))
    caption = f"This edge points forward. At full scale a square is {square_mm} mm; measure it."
    ImageDraw.Draw(page).text((width / 2, height / 24), caption, 0, ImageFont.load_default(height / 50), anchor="mm")
    page.save(file, "PDF", resolution=25.4 * _PX_PER_MM, title=TITLE)
    return square_mm / 1000


@dataclass(frozen=True)
class View:
    points: Floats
    """(N, 3) on the board, in squares from its middle: x to the right, y down."""
    pixels: Floats


def find_board(picture: Pixels, chessboard: tuple[int, int] | None = None) -> View | None:
    """`chessboard` counts inner corners."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    if chessboard:
        found, corners = cv2.findChessboardCornersSB(grey, chessboard)
        grid = np.indices(chessboard[::-1]).reshape(2, -1).T[:, ::-1] - (np.array(chessboard) - 1) / 2
        return View(np.pad(grid, ((0, 0), (0, 1))), corners.reshape(-1, 2).astype(float)) if found else None
    board = charuco()
    corners, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(grey)
    if ids is None or len(ids) < _MIN_CORNERS or board.checkCharucoCornersCollinear(ids):
        return None
    points = np.array(board.getChessboardCorners(), float).reshape(-1, 3)[ids.ravel().astype(int)] - (
        *np.divide(SQUARES, 2),
        0,
    )
    # OpenCV's releases disagree on these corners by half a pixel.
    pixels = corners.reshape(-1, 2).astype(np.float32)
    gaps = np.linalg.norm(pixels[:, None] - pixels, axis=-1)
    reach = int(np.clip(gaps[gaps > 0].min() / 9, 2, 8))
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
    return View(points, cv2.cornerSubPix(grey, pixels, (reach, reach), (-1, -1), criteria).reshape(-1, 2).astype(float))
