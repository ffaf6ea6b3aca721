"""A run's summary in words."""

from collections import Counter
from typing import Any

MEANINGS = {
    "frames": "Pictures from the first camera",
    "lane_share": "Share of those with a lane; near 1 is good",
    "lane_changes": "Jumps to another lane; there should be none",
    "lane_jitter_m": "Typical step of the offset from one picture to the next",
    "engaged_share": "Share of the time in which the gate let the machine work",
    "people_stops": "Times that a person or another obstacle came into the stop zone",
    "corrections": "What the view check added to this camera's settings, at the end",
    "skipped": "Messages or files that could not be used",
    "distance_m": "Distance driven",
    "cross_track_p95_m": "True distance from the line, which it kept for 95 % of the way",
    "cross_track_max_m": "Largest true distance from the line",
    "plants_run_over": "Crop plants under a tyre",
    "offset_within_2_sd_share": "Share of the lanes whose true offset lay within two stated standard deviations",
    "heading_within_2_sd_share": "The same for their heading",
    "turns": "Headland turns, and ways round a hole",
    "turns_failed": "Those that did not end in the right road",
    "wrong_roads": "Those that entered another road; the rest stopped",
    "covered_share": "Share of the crop that passed under the lowered tool",
    "overlap_share": "Share of it that did so twice",
    "outside_boundary_m": "How far any part of the machine left the field",
    "needless_stops": "Stops that the scenario did not call for",
    "person_gap_m": "From the machine's front to the person, at the end",
    "picks.reachable": "Scraps that truly passed within the tool's width",
    "picks.picked": "Those that the tool truly took",
    "picks.picked_share": "The same as a share",
    "true_film.scraps": "Scraps that truly passed under the camera",
    "true_film.mapped_once_share": "Share of those that are on the map exactly once",
    "true_film.mapped_twice": "Scraps that are on the map more than once",
    "true_film.false_entries": "Entries of the map where no scrap lies",
    "true_film.median_error_m": "Typical distance of an entry from its scrap",
    "film.pictures": "Pictures that the film detector looked at",
    "film.boxes": "Boxes that it drew",
    "film.scraps": "Scraps on the map",
    "film.area_m2": "Ground that the film cameras saw",
    "film.scraps_per_m2": "Scraps for each square metre of that",
    "film.states": "Scraps whose last state is this",
    "events": "Events of this kind",
    "decisions": "Items sent to this process",
}


def meaning(figure: str) -> str:
    return next((text for name, text in MEANINGS.items() if figure == name or figure.startswith(f"{name}.")), "")


def verdict(summary: dict[str, Any]) -> str:
    if "engaged_share" not in summary:
        kind = "events" if "events" in summary else "decisions"
        return f"{_count(summary['frames'], 'picture')} gave {_count(sum((summary[kind] or {}).values()), kind[:-1])}."
    sentences = [_driving(summary)]
    if "lane_share" in summary:
        jumps = f", but jumped to another {_times(summary['lane_changes'])}" if summary["lane_changes"] else ""
        sentences.append(f"It had a lane in {summary['lane_share']:.0%} of the pictures{jumps}.")
    for camera in summary.get("corrections", ()):
        sentences.append(f"It corrected for the {camera} camera's settings or for slip; `fieldbot doctor` tells more.")
    if "turns" in summary:
        right = f"{summary['turns'] - summary['turns_failed']} of {_count(summary['turns'], 'turn')}"
        sentences.append(
            f"It made {right} into the right road, and covered {summary['covered_share']:.1%} of the crop."
        )
    if summary.get("plants_run_over"):
        sentences.append(f"It ran over {_count(summary['plants_run_over'], 'plant')}.")
    if "film" in summary:
        sentences.append(f"It mapped {_count(summary['film']['scraps'], 'scrap')} of film.")
    return " ".join(sentences)


def _driving(summary: dict[str, Any]) -> str:
    share, refusals = summary["engaged_share"], summary["refusals"]
    if not share:
        return "The machine would not have set off" + (f": {refusals[0]['reason']}." if refusals else ".")
    interruptions = [
        f"{verb} {_times(len(entries))} ({_commonest(entries)})"
        for verb, entries in (("stopped", summary["stops"]), ("slowed down", summary["slowdowns"]))
        if entries
    ]
    how = f"It {' and '.join(interruptions)}." if interruptions else "It neither stopped nor slowed down."
    return f"The machine worked for {share:.0%} of the time. {how}"


def _commonest(entries: list[dict[str, Any]]) -> str:
    ((reason, count),) = Counter(entry["reason"] for entry in entries).most_common(1)
    return str(reason) if count == len(entries) else f"most often: {reason}"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
