"""The overlay video is H.264 that OpenCV's decoder and a browser both play."""

import shutil
import subprocess

import cv2
import numpy as np
import pytest

from fieldbot_tools.reports.video import OverlayVideo


def frames(size, count):
    """Texture that drifts, with noise of every strength, so that every code of the tables occurs."""
    rng = np.random.default_rng(0)
    for index in range(count):
        texture = cv2.GaussianBlur(rng.normal(0, 4 * (index % 40), (*size[::-1], 1)), (0, 0), 0.3 + index % 3 / 2)
        colours = cv2.resize(rng.uniform(-60, 60, (3, 4, 3)), size)
        yield (128 + (texture * np.linspace(0, 1, size[0]))[..., None] + colours).clip(0, 255).astype(np.uint8)


def write(path, pictures):
    video = OverlayVideo(path, ["front"])
    for index, pixels in enumerate(pictures):
        video.add("front", index / 10, pixels)
    video.close()
    return path


@pytest.mark.parametrize("size", [(16, 16), (166, 90)])
def test_every_picture_comes_back_without_drift_and_the_file_is_always_the_same(tmp_path, size):
    pictures = list(frames(size, 130))
    content = write(tmp_path / "a.mp4", pictures).read_bytes()
    assert b"avcC" in content
    assert b"stss" + np.array([0, 2, 1, 101], ">u4").tobytes() in content  # Where a player may start.
    assert write(tmp_path / "b.mp4", pictures).read_bytes() == content
    video = cv2.VideoCapture(str(tmp_path / "a.mp4"))
    assert (video.get(cv2.CAP_PROP_FPS), video.get(cv2.CAP_PROP_FRAME_COUNT)) == (10, 130)
    halved = (cv2.cvtColor(cv2.cvtColor(each, cv2.COLOR_BGR2YUV_I420), cv2.COLOR_YUV2BGR_I420) for each in pictures)
    assert min(cv2.PSNR(video.read()[1], pixels) for pixels in halved) > 26


def test_the_largest_changes_come_back_too(tmp_path):
    rng = np.random.default_rng(0)
    greys = [np.full((32, 32), 255 * (index % 2)) for index in range(4)] + list(255 * rng.integers(0, 2, (8, 32, 32)))
    pictures = [np.dstack([grey] * 3).astype(np.uint8) for grey in greys]
    video = cv2.VideoCapture(str(write(tmp_path / "a.mp4", pictures)))
    assert min(cv2.PSNR(video.read()[1], pixels) for pixels in pictures) > 28


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_chromium_seeks_in_it_and_shows_its_colours(tmp_path):
    write(tmp_path / "overlay.mp4", [np.full((90, 160, 3), (40, 120, index), np.uint8) for index in range(130)])
    (tmp_path / "page.html").write_text(
        """<video id=v src=overlay.mp4></video><script>
        v.onerror = () => console.log('RESULT', v.error.message);
        v.onloadeddata = () => { v.currentTime = 12.05 };
        v.onseeked = () => setInterval(() => {
          const pen = document.createElement('canvas').getContext('2d');
          pen.drawImage(v, 0, 0);
          const pixel = pen.getImageData(9, 9, 1, 1).data;
          if (pixel[0]) console.log('RESULT', v.duration, v.videoWidth, v.videoHeight, ...pixel, '');
        }, 100)</script>"""
    )
    options = "--headless --no-sandbox --disable-gpu --allow-file-access-from-files --enable-logging=stderr"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    words = ["chromium", *options.split(), *offline, f"--user-data-dir={tmp_path}/profile", tmp_path / "page.html"]
    with subprocess.Popen(["timeout", "30", *words], stderr=subprocess.PIPE, text=True) as browser:
        line = next((line for line in browser.stderr if "RESULT" in line), "RESULT nothing")
        browser.terminate()
    shown = line.partition("RESULT")[2].split()[:6]
    assert list(map(float, shown[:3])) == [13, 160, 90]
    assert list(map(float, shown[3:])) == pytest.approx([120, 120, 40], abs=6)
