// Asks for the status ten times a second. Each request also tells the machine that this page is still there.

import { get } from "./api.js";
import { pause } from "./dom.js";

const PERIOD_MS = 100;
const STALE_MS = 1000;
const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const link = { page: newName(), machine: null, status: null, askedMs: performance.now(), unpaired: false };

// Under a new name, this page no longer keeps the machine going.
export const letGo = () => (link.page = newName());

const silenceMs = () => performance.now() - link.askedMs;

// Why the screen cannot be trusted, if so.
export function staleness() {
  if (link.unpaired) return "unpaired";
  if (silenceMs() > STALE_MS) return "no_link";
  if (!link.status) return null;
  if (link.status.state === "unknown") return link.machine.drives ? "no_gate" : "no_camera";
  return silenceMs() + 1000 * link.status.age_s > STALE_MS ? "no_link" : null;
}

async function ask() {
  link.machine ??= await get("machine");
  const askedMs = performance.now();
  const status = await get("status", { page: link.page }, 1000 * link.machine.lease_s);
  // The machine has been started again, perhaps with other settings.
  if (status.run !== link.machine.run) location.reload();
  Object.assign(link, { status, askedMs, unpaired: false });
}

export async function follow(onStatus) {
  for (;;) {
    const turn = pause(PERIOD_MS);
    // Nobody can press stop on a page that is out of sight.
    if (document.hidden || (link.machine && silenceMs() > 1000 * link.machine.lease_s)) letGo();
    if (!document.hidden) await ask().catch((error) => (link.unpaired = error.status === 401));
    onStatus();
    await turn;
  }
}
