// Everything from the machine enters the page through these, and so as text.

export const byId = (id) => document.getElementById(id);

export function put(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function putOrHide(id, text) {
  put(id, text || "");
  byId(id).hidden = !text;
}

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function shape(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export function showBlob(target, attribute, blob) {
  URL.revokeObjectURL(target.getAttribute(attribute) ?? "");
  target.setAttribute(attribute, URL.createObjectURL(blob));
}

let noticeTimer;

export function notice(text) {
  putOrHide("notice", text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => putOrHide("notice", ""), 6000);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Repeats the work for as long as that view is on the screen. A failure shows as stale data.
export async function whileShown(view, periodMs, work) {
  for (let due = 0; ; await pause(Math.min(periodMs, 200))) {
    if (document.hidden || byId(view).hidden || performance.now() < due) continue;
    due = performance.now() + periodMs - 20;
    await work().catch(() => {});
  }
}
