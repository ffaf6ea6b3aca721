// The state, its cause and what to do; and the notice across the screen when the data is old.

import { mayMove } from "./controls.js";
import { byId, put, putOrHide } from "./dom.js";
import { explain, say } from "./words.js";

const ROLLING_M_S = 0.1;

export const isRolling = (status) => Math.abs(status.speed_m_s ?? 0) > ROLLING_M_S;

// What the driver must do where nothing else brakes.
function order(status, machine) {
  if (!machine.driver_brakes) return "";
  if (status.state === "slowed") return say("slow_down");
  const isUrgent = status.state === "stopped" || (isRolling(status) && (status.occupied || status.cause === "cab_stop"));
  return isUrgent ? say(machine.steers ? "take_over" : "brake") : "";
}

export function showBanner(status, machine) {
  byId("banner").dataset.state = status.state;
  const isUpToDriver = machine.driver_brakes && ["stopped", "slowed"].includes(status.state);
  put("state", say(isUpToDriver ? `assisted_${status.state}` : status.state));
  if (!machine.drives) return;
  const why = status.cause === "not_engaged" ? (status.refusal ?? status) : status;
  const main = why.cause ? explain(why) : {};
  const other = status.refusal && status.refusal.cause !== why.cause ? explain(status.refusal) : null;
  put("says", main.says ?? "");
  putOrHide("order", order(status, machine));
  put("advice", main.advice ?? (mayMove(status) && status.holds ? say(machine.driver_brakes ? "keep_open_assisted" : "keep_open") : ""));
  putOrHide("refusal", other && say("cannot_engage", other));
  putOrHide("detail", main.detail || other?.detail);
}

export function showStaleness(kind, machine) {
  byId("stale").hidden = !kind;
  if (!kind) return;
  const isMachine = ["no_link", "no_gate"].includes(kind) && machine?.drives;
  const warning = isMachine ? say(machine.driver_brakes ? "take_over" : "may_move") : "";
  put("stale-says", say(kind));
  const hasEnded = kind === "no_link" && machine?.simulated;
  put("stale-advice", hasEnded ? say("simulation_ended") : `${warning} ${say(`${kind}_advice`)}`);
}
