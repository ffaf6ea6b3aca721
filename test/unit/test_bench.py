"""The benchmark's bookkeeping. Its times are not judged here."""

import pytest

from fieldbot_core.settings import Settings
from fieldbot_tools.bench.ratios import measure_ratios


def test_the_ratios_follow_from_the_times_and_each_model_is_held_to_the_peak_of_its_precision():
    figures = measure_ratios(Settings(), rounds=1)
    results, peaks = figures["results"], figures["peak_gflops"]
    assert figures["ratios"] == {
        key: round(results[slow]["median_ms"] / results[fast]["median_ms"], 2)
        for key, slow, fast in (
            ("road_vs_eager_quarter_unet", "eager quarter-unet", "road"),
            ("road_fast_vs_eager_quarter_unet", "eager quarter-unet", "road-fast"),
            ("film_vs_faster_rcnn", "eager faster-rcnn", "film"),
        )
    }
    for name in ("road", "film"):
        precision = results[name]["backend"].split()[-1].replace("CPUExecutionProvider", "float32")
        share = results[name]["gflops"] / peaks[precision]
        assert results[name]["share_of_peak"] == pytest.approx(share, abs=0.1)
