// A site's events, or a line's decisions.

import { byId, element, put } from "./dom.js";
import { name, say } from "./words.js";

function words(event) {
  const values = { ...event, label: name(event.label), process: name(event.process) };
  const time = new Date(1000 * event.heard_s).toLocaleTimeString(document.documentElement.lang, { hour12: false });
  return `${time} · ${say(event.kind ? `event_${event.kind}` : "decision", values)}${event.zone ? ` (${event.zone})` : ""}`;
}

export function showEvents(events) {
  const lines = events.length ? events.map(words) : [say("no_events")];
  put("advice", lines[0]);
  if (byId("events").textContent !== lines.join("")) byId("events").replaceChildren(...lines.map((each) => element("li", each)));
}
