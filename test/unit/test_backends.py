"""Which runtime and precision a bundle gets, and how stages share it."""

import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from fieldbot_perception.backends.choice import open_backend
from fieldbot_perception.backends.kept_models import MOST_KEPT, KeptModel
from fieldbot_perception.backends.processor import Processor
from fieldbot_perception.backends.sharing import open_shared
from fieldbot_perception.bundle import Normalisation, load_bundle, shipped_names

AVX2 = Processor("x86_64", frozenset({"avx2"}))
VNNI = Processor("x86_64", frozenset({"avx2", "avx_vnni"}))
BFLOAT16 = Processor("x86_64", frozenset({"avx2", "avx512_vnni", "avx512_bf16"}))
ARM = Processor("aarch64", frozenset({"asimd", "asimddp", "bf16"}))


@pytest.mark.parametrize(
    ("processor", "runtime"), [(AVX2, "openvino"), (VNNI, "openvino"), (BFLOAT16, "openvino"), (ARM, "cpu")]
)
def test_one_runtime_runs_all_shipped_bundles(processor, runtime):
    assert {processor.runtime_for(load_bundle(name).manifest) for name in shipped_names()} == {runtime}


def test_a_detector_from_elsewhere_runs_in_onnx_runtime():
    assert BFLOAT16.runtime_for(load_bundle("people").manifest.model_copy(update={"network": "yolo"})) == "cpu"


@pytest.mark.parametrize(
    ("processor", "model", "precision"),
    [
        (AVX2, "road", "int8"),
        (BFLOAT16, "road", "int8"),
        (AVX2, "excavator", "float32"),
        (VNNI, "excavator", "float32"),
        (BFLOAT16, "excavator", "bfloat16"),
        (ARM, "excavator", "float32"),
    ],
)
def test_the_precision_suits_the_processor(processor, model, precision):
    assert processor.precision_for(load_bundle(model).manifest) == precision


def test_the_models_run_with_avx2_alone_and_load_one_runtime():
    script = """
import sys, numpy, fieldbot
for name in ("road", "film"):
    fieldbot.load_model(name)(numpy.zeros((64, 64, 3), "uint8"))
print(sum(name in sys.modules for name in ("openvino", "onnxruntime")))
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}) == (
        b"1\n"
    )


@pytest.mark.parametrize("name", ["openvino", "cpu"])
def test_threads_that_share_a_model_each_get_their_own_result(name):
    bundle, rng = load_bundle("film"), np.random.default_rng(0)
    inputs = [rng.integers(0, 256, (64, width, 3), np.uint8) for width in (64, 96, 64, 128)] * 6
    expected = list(map(open_backend(bundle, name, 1), inputs))
    with ThreadPoolExecutor(4) as pool:
        backends = list(pool.map(lambda _: open_shared(bundle, name, 1), inputs))
        results = list(pool.map(backends[0], inputs))
    assert len(set(backends)) == 1
    assert all(np.array_equal(got[0], wanted[0]) for got, wanted in zip(results, expected, strict=True))


def test_only_the_same_model_is_shared_and_only_while_it_is_used():
    road, fast = (open_shared(load_bundle(name), "cpu", 3) for name in ("road", "road-fast"))
    assert len({road, fast, open_shared(load_bundle("road"), "cpu", 2)}) == 3
    used = weakref.ref(road)
    del road
    assert used() is None


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "fieldbot" / "models"


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def road_mask(bundle=None):
    return open_backend(bundle or load_bundle("road"), "openvino", 1)(noise(112, 160))[0]


def test_a_kept_model_gives_the_same_result_without_being_compiled(kept, monkeypatch):
    compiled = road_mask()
    monkeypatch.setattr("openvino.Core.read_model", None)
    assert np.array_equal(road_mask(), compiled)
    assert len(list(kept.iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:999], lambda data: data[:999].ljust(len(data))])
def test_a_damaged_kept_model_is_compiled_again(kept, damage):
    compiled = road_mask()
    (file,) = kept.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert np.array_equal(road_mask(), compiled)


def test_the_same_weights_with_another_normalisation_are_another_kept_model(kept):
    bundle = load_bundle("road")
    darker = bundle.manifest.model_copy(update={"normalisation": Normalisation(mean=(0.9, 0.9, 0.9))})
    assert not np.array_equal(road_mask(bundle), road_mask(replace(bundle, manifest=darker)))


def test_models_run_where_none_can_be_kept(kept):
    kept.parent.touch()
    assert np.isfinite(road_mask()).all()


def test_only_so_many_models_are_kept(kept):
    for number in range(MOST_KEPT + 3):
        KeptModel(bytes([number])).write(b"model")
    assert len(list(kept.iterdir())) == MOST_KEPT


def test_a_camera_gets_the_same_scores_and_only_three_sizes_get_a_model_of_their_own(kept):
    backend = open_backend(load_bundle("film"), "openvino", 1)
    for width in (64, 96, 128, 160, 192, 64):
        pixels = noise(64, width)
        assert backend(pixels, steady=True)[1] == pytest.approx(backend(pixels)[1], abs=0.002)
    assert len(list(kept.iterdir())) == 1 + 3
