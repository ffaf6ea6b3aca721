// The doctor's findings, what the cameras cover, each node's own word, and the code that pairs another device.

import { busy, complain, get, request } from "./api.js";
import { byId, element, put, showBlob, whileShown } from "./dom.js";
import { name, say } from "./words.js";

const LEVELS = ["ok", "warning", "error"];
const MARKS = { ok: "✓", warning: "!", error: "✗" };

const list = (id, lines) => byId(id).replaceChildren(...lines.map(([level, text]) => element("li", `${MARKS[level]} ${text}`, level)));

async function check(limitMs) {
  const findings = await (await request("POST", "doctor", {}, limitMs)).json();
  findings.sort((first, second) => LEVELS.indexOf(second.level) - LEVELS.indexOf(first.level));
  list("findings", findings.map(({ level, subject, text, fix }) => [level, `${subject}: ${text}${fix ? ` → ${fix}` : ""}`]));
}

function viewLine([camera, { clear, correction }]) {
  const values = Object.fromEntries(Object.entries(correction).map(([key, value]) => [key, value.toFixed(2)]));
  return [clear ? "ok" : "warning", say(clear ? "view_clear" : "view_unclear", { ...values, camera: name(camera) })];
}

async function refresh(drives) {
  const { nodes, views = {} } = await get("setup");
  list("nodes", Object.entries(nodes).map(([node, { level, message, silent }]) =>
    silent ? ["error", `${node}: ${say("node_silent")}`] : [LEVELS[level] ?? "error", `${node}: ${message}`],
  ));
  list("views", Object.entries(views).map(viewLine));
  if (!drives || byId("cover").src) return;
  try {
    showBlob(byId("cover"), "src", await (await request("GET", "cover.svg", {}, 20_000)).blob());
    put("no-cover", "");
  } catch (error) {
    put("no-cover", error.message);
  }
}

async function toggleCode() {
  if (byId("code").hidden) showBlob(byId("code"), "src", await (await request("GET", "pairing.png")).blob());
  byId("code").hidden = !byId("code").hidden;
  await byId("code").decode();
  byId("code").scrollIntoView();
}

export function setUpSetup({ drives }) {
  byId("check").onclick = ({ target }) => busy(target, check);
  byId("show-code").onclick = () => toggleCode().catch(complain);
  whileShown("setup", 1000, () => refresh(drives));
}
