// The light bar, the next pass and the figures.

import { byId, element, put } from "./dom.js";
import { name, say } from "./words.js";

const LAMPS_A_SIDE = 7;
const LAMP_M = 0.02;
const TURNING_LAMP_M = 0.2;
const RTK_M = 0.06;
const lamps = Array.from({ length: 2 * LAMPS_A_SIDE + 1 }, (_, at) => element("i", "", at === LAMPS_A_SIDE ? "middle" : ""));
byId("lamps").append(...lamps);

const length = (m) => (Math.abs(m) < 0.995 ? `${Math.abs(100 * m).toFixed(0)} cm` : `${Math.abs(m).toFixed(1)} m`);
const pointing = (leftM) => (Math.abs(leftM) < 0.005 ? "0 cm" : leftM > 0 ? `◀ ${length(leftM)}` : `${length(leftM)} ▶`);
const speed = (mS) => (mS === null ? "–" : `${Math.abs(3.6 * mS).toFixed(1)} km/h`);

// The lamps light on the side to steer to.
function showLightBar({ line_left_m, progress }) {
  const way = progress?.phase === "seek" ? progress.next_pass : null;
  const leftM = way ? way.across_m * Math.sign(Math.cos(way.heading_rad)) : line_left_m;
  const count = Math.round(leftM / (way ? TURNING_LAMP_M : LAMP_M));
  lamps.forEach((lamp, at) => {
    const left = LAMPS_A_SIDE - at;
    const isLit = count ? left * count > 0 && Math.abs(left) <= Math.abs(count) : left === 0;
    lamp.classList.toggle("lit", leftM !== null && isLit);
  });
  put("off-line", leftM === null ? say("no_line") : pointing(leftM));
}

function passWords(progress) {
  if (!progress) return "";
  const { phase, pass_number: number, next_pass: way } = progress;
  if (phase !== "seek" || !way) return say(`phase_${phase}`, { number });
  const side = name(way.left_m > 0 ? "left" : "right");
  return say("next_pass", { number, side, distance: length(Math.hypot(way.ahead_m, way.left_m)) });
}

export function showGuidance(status) {
  showLightBar(status);
  put("pass", passWords(status.progress));
  put("speed", speed(status.speed_m_s));
  put("working", speed(status.working_m_s));
  put("nudge", pointing(status.nudge_m));
  const accuracy = status.gnss_m ?? null;
  put("gnss", accuracy === null ? say("no_gnss") : `${accuracy <= RTK_M ? "✓" : "±"} ${length(accuracy)}`);
}
