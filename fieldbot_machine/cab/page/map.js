// The field from above, in metres. The machine sends only the tiles of ground that have changed.

import { get } from "./api.js";
import { byId, put, shape, whileShown } from "./dom.js";
import { say } from "./words.js";

const NEAR_M = 30;
const NEXT_PASS_M = 30;
const tiles = new Map();
let known = { epoch: "", version: 0 };
let whole = null;
let isWhole = false;

const dots = (points) => points.map(([x, y]) => `M${x} ${y}h0`).join("");
const outline = (rings) => rings.map((ring) => `M${ring.join(" ")}Z`).join("");

async function refresh() {
  const map = await get("map", { epoch: known.epoch, version: known.version }, 20_000);
  if (map.epoch !== known.epoch) {
    tiles.clear();
    byId("worked").replaceChildren();
  }
  for (const [key, rings] of Object.entries(map.tiles)) {
    if (!tiles.has(key)) tiles.set(key, byId("worked").appendChild(shape("path")));
    tiles.get(key).setAttribute("d", outline(rings));
  }
  byId("boundary").setAttribute("d", outline(map.boundary));
  for (const kind of ["picked", "left"]) byId(kind).setAttribute("d", dots(map[kind]));
  put("hectares", map.worked_ha.toFixed(map.worked_ha < 1 ? 3 : 2));
  put("picks", `${map.picks} / ${map.scraps}`);
  known = map;
  const boxes = ["worked", "boundary"].map((id) => byId(id).getBBox()).filter((box) => box.width);
  whole = boxes.flatMap((box) => [[box.x, box.y], [box.x + box.width, box.y + box.height]]);
}

export function setUpMap() {
  byId("zoom").onclick = () => byId("zoom").setAttribute("aria-pressed", (isWhole = !isWhole));
  whileShown("work", 1000, refresh);
}

export function showMap({ place, progress }) {
  const { clientWidth: width, clientHeight: height } = byId("map");
  if (!place || !width) return;
  const [x, y, yaw] = place;
  const corners = [[x, y], ...(isWhole && whole ? whole : [])];
  const [across, along] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const span = (values) => Math.max(1.15 * (Math.max(...values) - Math.min(...values)), NEAR_M);
  const middle = (values) => (Math.max(...values) + Math.min(...values)) / 2;
  const scale = Math.min(width / span(across), height / span(along));
  const view = `translate(${width / 2} ${height / 2}) scale(${scale} ${-scale}) translate(${-middle(across)} ${-middle(along)})`;
  const own = `translate(${x} ${y}) rotate(${(180 * yaw) / Math.PI})`;
  byId("plane").setAttribute("transform", view);
  byId("machine").setAttribute("transform", `${own} scale(${12 / scale})`);
  const way = progress?.next_pass;
  const ahead = way && [Math.cos(way.heading_rad), Math.sin(way.heading_rad)].map((each) => NEXT_PASS_M * each);
  byId("next-pass").setAttribute("transform", own);
  byId("next-pass").setAttribute("d", way ? `M${way.ahead_m} ${way.left_m}l${ahead}` : "");
  put("scale", `↔ ${(width / scale).toFixed(0)} m ${known.north_up ? say("north_up") : ""}`);
}
