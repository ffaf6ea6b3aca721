"""The two watching profiles as real nodes, on real validation pictures."""

import json

from support import CLEAR_SITE, appliance_photos, needs_data, site_photo

pytestmark = needs_data


def heard(bed, topic):
    return [json.loads(message.data) for message in bed.heard[topic]]


def test_site_watch_reports_each_episode_once(start, tmp_path):
    bed = start("site_watch", {"site.stay_s": 1.0, "site.clear_s": 5.0})
    for topic in ("site/events", "people/boxes", "excavator/boxes"):
        bed.listen(topic)
    bed.cameras["front"] = CLEAR_SITE.copy(), None
    bed.until(lambda: bed.heard["people/boxes"] and bed.heard["excavator/boxes"] and "site" in bed.diagnosis())
    for what, count in (("person", 1), ("excavator", 3)):
        bed.cameras["front"] = site_photo(what), None
        bed.until(lambda: len(bed.heard["site/events"]) >= count)  # noqa: B023
        bed.next("excavator/boxes", 4)
    events = heard(bed, "site/events")
    assert [(event["label"], event["kind"]) for event in events] == [
        ("person", "enters"),
        ("vehicle", "enters"),
        ("excavator", "stays"),
    ]
    (log,) = tmp_path.glob("*/events.jsonl")
    assert list(map(json.loads, log.read_text().splitlines())) == events
    assert all((log.parent / event["snapshot"]).stat().st_size > 10_000 for event in events)


def test_the_line_decides_once_for_each_item(start):
    bed = start("disassembly_line", {"line.processes.fan": "blade_removal", "line.gone_s": 1.5})
    for topic in ("line/decisions", "appliance/boxes"):
        bed.listen(topic)
    bed.cameras["front"] = CLEAR_SITE.copy(), None
    bed.until(lambda: bed.heard["appliance/boxes"] and "line" in bed.diagnosis())
    bed.wait(2)  # For DDS to match the topic of the decisions.
    for count, photo in enumerate(appliance_photos(("washing_machine", "fan", "tv")), 1):
        bed.cameras["front"] = photo, None
        bed.until(lambda: len(bed.heard["line/decisions"]) >= count)  # noqa: B023
        bed.next("appliance/boxes", 5)
        bed.cameras["front"] = photo * 0 + 255, None
        bed.wait(3)
        bed.next("appliance/boxes", 3)
    assert [(each["item"], each["process"]) for each in heard(bed, "line/decisions")] == [
        (1, "drum_and_motor_removal"),
        (2, "blade_removal"),
        (3, "screen_removal"),
    ]
