// Stop, engage, speed and nudge.

import { complain, request } from "./api.js";
import { byId, notice, put } from "./dom.js";
import { letGo, link, staleness } from "./link.js";
import { say } from "./words.js";

const HOLD_MS = 1000;
const SPEED_STEP_KM_H = 0.5;
const NUDGE_STEP_M = 0.01;
const engage = byId("engage");
let holding = null;

export const mayMove = (status) => ["engaged", "slowed"].includes(status.state);

function stop() {
  release();
  letGo();
  request("POST", "stop").catch(() => notice(say("stop_unheard")));
}

function hold() {
  if (engage.disabled || holding) return;
  engage.classList.add("held");
  holding = setTimeout(() => {
    release();
    request("POST", "engage", { page: link.page, seen_s: link.status.seen_s }).catch(complain);
  }, HOLD_MS);
}

function release() {
  clearTimeout(holding);
  holding = null;
  engage.classList.remove("held");
}

// Quick taps add up, though the status shows them only a moment later.
function stepper(name, shown, next) {
  let last = { value: 0, ms: -Infinity };
  return (steps) => () => {
    const value = next(performance.now() - last.ms < 600 ? last.value : link.status[shown], steps);
    last = { value, ms: performance.now() };
    request("POST", "adjust", { [name]: value }).catch(complain);
  };
}

const within = (value, least, most) => Math.min(Math.max(value, least), most);
const stepped = (value, step, steps) => (Math.round(value / step) + steps) * step;

export function setUpControls() {
  byId("stop").addEventListener("pointerdown", stop);
  byId("stop").addEventListener("click", (event) => event.detail || stop());
  addEventListener("keydown", (event) => event.key === "Escape" && stop());
  byId("stop").addEventListener("contextmenu", (event) => event.preventDefault());

  engage.addEventListener("pointerdown", (event) => {
    engage.releasePointerCapture(event.pointerId); // So that a finger that slides off lets go.
    if (event.button === 0) hold();
  });
  engage.addEventListener("keydown", (event) => !event.repeat && [" ", "Enter"].includes(event.key) && hold());
  for (const kind of ["pointerup", "pointerleave", "pointercancel", "keyup", "blur"]) engage.addEventListener(kind, release);
  engage.addEventListener("contextmenu", (event) => event.preventDefault());
  document.addEventListener("visibilitychange", release);

  const step = SPEED_STEP_KM_H / 3.6;
  const speed = stepper("speed_m_s", "working_m_s", (now, steps) =>
    within(stepped(now, step, steps), Math.min(step, now), link.machine.max_speed_m_s),
  );
  const nudge = stepper("nudge_m", "nudge_m", (now, steps) =>
    within(stepped(now, NUDGE_STEP_M, steps), -link.machine.max_nudge_m, link.machine.max_nudge_m),
  );
  byId("slower").onclick = speed(-1);
  byId("faster").onclick = speed(1);
  byId("nudge-left").onclick = nudge(1);
  byId("nudge-right").onclick = nudge(-1);
}

export function showControls(status) {
  const moves = status && mayMove(status);
  engage.disabled = !status || moves || Boolean(staleness() || status.refusal);
  if (engage.disabled) release();
  const words = moves ? (status.holds ? "engaged_here" : "engaged_elsewhere") : engage.disabled ? "not_ready" : "hold";
  put("engage-words", say(staleness() ? "not_ready" : words));
}
