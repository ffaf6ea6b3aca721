import { setUpAlarm, showAlarm } from "./alarm.js";
import { showBanner, showStaleness } from "./banner.js";
import { setUpControls, showControls } from "./controls.js";
import { byId, putOrHide } from "./dom.js";
import { showEvents } from "./events.js";
import { setUpField } from "./field.js";
import { showGuidance } from "./guidance.js";
import { follow, link, staleness } from "./link.js";
import { setUpMap, showMap } from "./map.js";
import { setUpPictures } from "./pictures.js";
import { setUpSetup } from "./setup.js";
import { loadWords, switchLanguage } from "./words.js";

let isFitted = false;

function showOnly(facts) {
  for (const each of document.querySelectorAll("[data-if]")) each.hidden = !facts[each.dataset.if];
  for (const each of document.querySelectorAll("[data-unless]")) each.hidden = Boolean(facts[each.dataset.unless]);
}

function fit(machine) {
  isFitted = true;
  showOnly({ ...machine, watches: !machine.drives });
  setUpPictures(machine);
  setUpSetup(machine);
  // Until now, the buttons behind these tabs would have done nothing.
  for (const tab of document.querySelectorAll("[data-view]")) tab.disabled = false;
  if (!machine.drives) return;
  setUpMap();
  setUpField(machine);
}

// It also runs while no answer comes.
function watch() {
  const stale = staleness();
  showStaleness(stale, link.machine);
  showAlarm(link.status, stale);
  showControls(link.status);
}

function show() {
  const { machine, status } = link;
  watch();
  if (!status) return;
  if (!isFitted) fit(machine);
  showBanner(status, machine);
  if (!machine.drives) return showEvents(status.events);
  putOrHide("field-name", status.field);
  showGuidance(status);
  showMap(status);
}

function openView(chosen) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.setAttribute("aria-pressed", tab === chosen);
    byId(tab.dataset.view).hidden = tab !== chosen;
  }
}

// Browsers offer this only on loopback and HTTPS.
const stayAwake = () => navigator.wakeLock?.request("screen").catch(() => {});

showOnly({});
setUpControls();
setUpAlarm();
await loadWords();
for (const tab of document.querySelectorAll("[data-view]")) tab.onclick = () => openView(tab);
byId("language").onclick = switchLanguage;
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
setInterval(watch, 100);
follow(show);
