// The alarm. A browser lets a page make sound only after a first touch.

import { isRolling } from "./banner.js";
import { byId } from "./dom.js";

const TONES = { person: { hz: 1400, everyMs: 300 }, stop: { hz: 700, everyMs: 900 } };
const EVENT_RINGS_MS = 10_000;
const sound = new AudioContext();
let ringing = null;
let silenced = null;
let beepedMs = 0;
let hasBeenLive = false;
let event = null;

export function setUpAlarm() {
  for (const kind of ["pointerup", "keydown"]) addEventListener(kind, () => sound.resume());
  byId("silence").onclick = () => (silenced = ringing);
}

function personEvent(events) {
  const newest = events.find((each) => each.label === "person")?.heard_s;
  event ??= { newest, ms: -Infinity }; // What happened before the page was opened does not ring.
  if (newest && newest !== event.newest) event = { newest, ms: performance.now() };
  return performance.now() - event.ms < EVENT_RINGS_MS;
}

// Its kind, and a key: a silenced alarm rings again when that changes. People around a parked machine make no noise.
function alarmOf(status, stale) {
  hasBeenLive ||= Boolean(status && !stale);
  if (stale) return hasBeenLive ? ["stop", "stale"] : [];
  if (!status) return [];
  if (status.events) return personEvent(status.events) ? ["person", event.newest] : [];
  if (status.occupied || (status.state === "slowed" && status.cause === "obstacle")) {
    return ["person", status.state === "disengaged" && !isRolling(status) ? null : `person ${status.state}`];
  }
  return status.state === "stopped" ? ["stop", "stopped"] : [];
}

function beep({ hz, everyMs }) {
  if (sound.state !== "running" || performance.now() - beepedMs < everyMs) return;
  beepedMs = performance.now();
  const tone = new OscillatorNode(sound, { type: "square", frequency: hz });
  tone.connect(sound.destination);
  tone.start();
  tone.stop(sound.currentTime + everyMs / 2000);
}

export function showAlarm(status, stale) {
  const [kind = "", key = null] = alarmOf(status, stale);
  if (key !== silenced) silenced = null;
  ringing = key === silenced ? null : key;
  document.body.dataset.alarm = kind;
  document.body.classList.toggle("ringing", ringing !== null);
  byId("silence").hidden = ringing === null;
  byId("muted").hidden = sound.state === "running";
  if (ringing !== null) beep(TONES[kind]);
}
