// Choosing or starting a field; the shift's report; exports.

import { busy, complain, get, request } from "./api.js";
import { byId, element, showBlob, whileShown } from "./dom.js";
import { link } from "./link.js";
import { say } from "./words.js";

const FIGURES = ["hours", "driven_m", "worked_ha", "skipped_m2", "overlap_m2", "scraps", "picks_confirmed", "picks_unconfirmed"];
const download = element("a");
let listed = "";

const choose = (name) => request("POST", "field", { name }).catch(complain);

async function listFields() {
  const names = await get("fields");
  const current = link.status.field;
  if (listed === (listed = JSON.stringify([names, current]))) return;
  const buttons = names.map((name) => Object.assign(element("button", name), { onclick: () => choose(name) }));
  buttons.forEach((button, at) => button.setAttribute("aria-pressed", names[at] === current));
  byId("fields").replaceChildren(...buttons);
}

async function showReport(limitMs) {
  const report = await get("files/report.json", {}, limitMs);
  const rows = FIGURES.map((key) => {
    const [row, label] = [element("tr"), element("td", say(key))];
    label.dataset.words = key;
    row.append(label, element("td", report[key]));
    return row;
  });
  byId("report").replaceChildren(...rows);
}

async function save(file, limitMs) {
  showBlob(download, "href", await (await request("GET", `files/${file}`, {}, limitMs)).blob());
  download.download = link.status.field ? `${link.status.field}-${file}` : file;
  download.click();
}

export function setUpField({ simulated }) {
  if (!simulated) whileShown("field", 1000, listFields);
  byId("new-field").onsubmit = (event) => {
    event.preventDefault();
    choose(byId("new-name").value.trim());
    byId("new-name").value = "";
  };
  byId("show-report").onclick = ({ target }) => busy(target, showReport);
  for (const button of document.querySelectorAll("[data-save]")) {
    button.onclick = () => busy(button, (limitMs) => save(button.dataset.save, limitMs));
  }
}
