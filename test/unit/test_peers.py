"""The comparison with other detectors. Its times are not judged here."""

import pytest

from fieldbot_core.pictures import write_picture
from fieldbot_perception.bundle import MODEL_FILE, SHIPPED
from fieldbot_tools.bench.peers import compare_with_peers

from support import field_picture


def test_each_peer_is_timed_in_both_runtimes_at_the_detectors_input(tmp_path):
    write_picture(tmp_path / "a.jpg", field_picture())
    own, *peers = compare_with_peers("film", tmp_path, [SHIPPED / "film" / MODEL_FILE], (640, 160), rounds=1)
    assert (own["ratio"], own["AP50 in its manifest"]) == (1, "0.65")
    assert [(peer["runtime"].split(",")[0], peer["input"]) for peer in peers] == [
        ("ONNX Runtime", "416x96"),
        ("OpenVINO", "416x96"),
    ]
    assert [peer["ratio"] for peer in peers] == pytest.approx([peer["ms"] / own["ms"] for peer in peers], rel=0.03)


@pytest.mark.parametrize("file", [SHIPPED / "road" / MODEL_FILE, SHIPPED / "missing.onnx"])
def test_a_peer_that_cannot_take_the_same_input_is_refused(fieldbot, tmp_path, file):
    write_picture(tmp_path / "a.jpg", field_picture())
    assert "416x224" in fieldbot("bench", "peers", "film", tmp_path, file, status=2)
