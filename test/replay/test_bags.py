"""Bags as they are found: split, compressed, without metadata, or cut by a power loss."""

import json
import shutil

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType, Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from fieldbot_core.values import Frame
from fieldbot_tools.recordings.bag_files import BagFiles
from fieldbot_tools.recordings.opening import open_recording

from support import FRONT_MOUNT, as_options, settings

IMAGE = "sensor_msgs/msg/Image"
STORAGE = {"mcap": rosbag2.StoragePlugin.MCAP, "db3": rosbag2.StoragePlugin.SQLITE3}


def write_bag(path, kind, numbers, compression=None):
    """Picture n has the stamp n and is 120 kB. Returns the file that holds them."""
    store = get_typestore(Stores.ROS1_NOETIC if kind == "bag" else Stores.ROS2_JAZZY)
    writer = (
        rosbag1.Writer(path.with_suffix(".bag"))
        if kind == "bag"
        else rosbag2.Writer(path, version=8, storage_plugin=STORAGE[kind])
    )
    if compression and kind == "bag":
        writer.set_compression(writer.CompressionFormat[compression])
    elif compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection("/camera/image_raw", IMAGE, typestore=store)
        for number in numbers:
            stamp = store.types["builtin_interfaces/msg/Time"](number, 0)
            header = store.types["std_msgs/msg/Header"](*[0] * (kind == "bag"), stamp, "eye")
            pixels = np.random.default_rng(number).integers(0, 255, 120_000, np.uint8)
            message = store.types[IMAGE](header, 300, 400, "mono8", 0, 400, pixels)
            writer.write(
                connection,
                number * 10**9,
                (store.serialize_ros1 if kind == "bag" else store.serialize_cdr)(message, IMAGE),
            )
    return path.with_suffix(".bag") if kind == "bag" else next(path.glob(f"*.{kind}*"))


def stamps(path):
    recording = open_recording(path, None, settings())
    return [event.picture.stamp_s for event in recording.events() if isinstance(event, Frame)], recording.notes


@pytest.mark.parametrize("keep_metadata", [True, False])
@pytest.mark.parametrize(
    ("kind", "compression"), [("db3", "FILE"), ("db3", "MESSAGE"), ("mcap", "FILE"), ("mcap", "STORAGE")]
)
def test_a_compressed_bag_reads_whole(tmp_path, kind, compression, keep_metadata):
    write_bag(tmp_path / "bag", kind, range(1, 4), compression)
    if not keep_metadata:
        (tmp_path / "bag/metadata.yaml").unlink()
    assert stamps(tmp_path / "bag") == ([1, 2, 3], [])


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_a_split_bag_without_metadata_reads_in_order(tmp_path, kind):
    (tmp_path / "bag").mkdir()
    for part in (10, 2):
        shutil.move(write_bag(tmp_path / f"drive_{part}", kind, [part, part + 1]), tmp_path / "bag")
    assert stamps(tmp_path / "bag") == ([2, 3, 10, 11], [])


@pytest.mark.parametrize(
    ("kind", "compression"),
    [("mcap", None), ("mcap", "STORAGE"), ("db3", None), ("bag", None), ("bag", "LZ4"), ("bag", "BZ2")],
)
def test_a_bag_cut_by_power_loss_gives_what_was_written_and_says_so(tmp_path, kind, compression):
    file = write_bag(tmp_path / "bag", kind, range(1, 41), compression)
    with file.open("r+b") as stream:
        stream.truncate(file.stat().st_size * 3 // 4)
    found, notes = stamps(file if kind == "bag" else file.parent)
    assert found == list(range(1, len(found) + 1))
    assert 20 <= len(found) <= 30
    assert f"{len(found)} messages were recovered" in notes[0]


def write_mcap(file, profile, encoding, by_topic=False, **options):
    """Three pictures and three custom messages, among channels of other kinds, of which one claims to be pictures."""
    store = get_typestore(Stores.ROS1_NOETIC if encoding == "ros1" else Stores.ROS2_JAZZY)
    store.register(get_types_from_msg("float64 depth_m", "farm/msg/Plough"))
    serialise, rows = getattr(store, f"serialize_{encoding}"), []
    with file.open("wb") as stream:
        writer = Writer(stream, **options)
        writer.start(profile)
        for topic, kind in (("/camera/image_raw", IMAGE), ("/plough", "farm/msg/Plough")):
            definition = store.generate_msgdef(kind, ros_version=1 if encoding == "ros1" else 2)[0].encode()
            name, language = (kind.replace("/msg", ""), "ros1msg") if encoding == "ros1" else (kind, "ros2msg")
            channel = writer.register_channel(topic, encoding, writer.register_schema(name, language, definition))
            for number in (1, 2, 3):
                stamp = store.types["builtin_interfaces/msg/Time"](number, 0)
                header = store.types["std_msgs/msg/Header"](*[0] * (encoding == "ros1"), stamp, "eye")
                fields = (header, 2, 2, "mono8", 0, 2, np.zeros(4, np.uint8)) if kind == IMAGE else (0.3,)
                rows.append((number * 10**9 + channel, channel, bytes(serialise(store.types[kind](*fields), kind))))
        for topic, other, schema in (
            ("/weather", "json", writer.register_schema(IMAGE, "jsonschema", b"{}")),
            ("/can", "protobuf", writer.register_schema("farm.Can", "protobuf", b"\xff\x00")),
            ("/notes", "json", 0),
            ("/odd", encoding, writer.register_schema("farm/msg/Odd", "ros2idl", b"not a definition")),
        ):
            rows.append((10**9, writer.register_channel(topic, other, schema), b"{}"))
        for received_ns, channel, data in rows if by_topic else sorted(rows):
            writer.add_message(channel, received_ns, data, received_ns)
        writer.finish()


NO_SUMMARY = dict.fromkeys(["repeat_channels", "repeat_schemas", "use_statistics", "use_summary_offsets"], False)


@pytest.mark.parametrize(("profile", "encoding"), [("ros1", "ros1"), ("ros2", "cdr"), ("", "cdr"), ("", "ros1")])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": CompressionType.LZ4, "use_statistics": False},
        {"repeat_channels": False},
        {"repeat_schemas": False},
        {"use_chunking": False, "by_topic": True},
        {"index_types": IndexType.NONE} | NO_SUMMARY,
    ],
)
def test_a_whole_mcap_file_of_any_kind_reads_whole_and_in_order(tmp_path, profile, encoding, options):
    write_mcap(file := tmp_path / "drive.mcap", profile, encoding, **options)
    assert stamps(file) == ([1, 2, 3], [])
    files = BagFiles(file)
    assert files.counts == {"/camera/image_raw": 3, "/plough": 3, "/weather": 1, "/can": 1, "/notes": 1, "/odd": 1}
    assert [topic for topic, _, _ in files.messages(["/plough", "/camera/image_raw"])][1::2] == ["/plough"] * 3
    assert files.first("/plough").depth_m == 0.3


def test_a_split_bag_that_has_lost_a_file_says_so(tmp_path):
    file = write_bag(tmp_path / "bag", "mcap", [1])
    file.rename(file.with_stem("bag_1"))
    assert stamps(tmp_path / "bag") == (
        [1],
        ["metadata.yaml does not fit the bag's files, so they were read without it."],
    )


def test_a_camera_that_was_not_recorded_is_left_out_and_named(tmp_path):
    write_bag(tmp_path / "bag", "mcap", [1])
    recording = open_recording(
        tmp_path / "bag", None, settings({"front.topic": "camera/image_raw", "down.topic": "soil"})
    )
    assert (list(recording.rigs), recording.notes) == (["front"], ["The down camera is left out: the bag has no soil."])


def test_the_doctor_reads_a_bag_and_gives_a_fix_for_each_finding(fieldbot, tmp_path):
    write_bag(tmp_path / "bag", "mcap", range(1, 4))
    printed = fieldbot("doctor", tmp_path / "bag", "--json", *as_options(FRONT_MOUNT), status=1)
    errors = {each["subject"]: each for each in json.loads(printed) if each["level"] == "error"}
    assert "1.0 Hz" in errors["/camera/image_raw"]["text"]
    assert "calibrate lens" in errors["front camera"]["fix"]
    assert errors["odom"]["text"] == "no message arrives"
