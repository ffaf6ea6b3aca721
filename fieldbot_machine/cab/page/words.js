// The page's words. Each language is one JSON file with the same keys.

const TAGS = { en: "en", zh: "zh-CN" };
const books = {};
let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export async function loadWords() {
  const load = async (name) => (books[name] = await (await fetch(`page/${name}.json`)).json());
  await Promise.all(Object.keys(TAGS).map(load));
  label();
}

export function switchLanguage() {
  localStorage.setItem("language", (language = language === "en" ? "zh" : "en"));
  label();
}

function label() {
  document.documentElement.lang = TAGS[language];
  for (const each of document.querySelectorAll("[data-words]")) each.textContent = say(each.dataset.words);
  for (const each of document.querySelectorAll("[data-label]")) {
    each.setAttribute(each.tagName === "INPUT" ? "placeholder" : "aria-label", say(each.dataset.label));
  }
}

const lookUp = (part, key) => (Object.hasOwn(books[language][part], key) ? books[language][part][key] : undefined);

// A name that the user has chosen, such as a camera's, stays as it is.
export const name = (key) => lookUp("names", key) ?? String(key);

const fill = (text, values) => text.replace(/{(\w+)}/g, (_, key) => values[key] ?? "?");

export const say = (key, values = {}) => fill(lookUp("page", key) ?? key, values);

// A source is a camera, "the front camera", a job on a camera such as "rear/people", or another input.
function sourceName(source) {
  const camera = source.match(/^the (\w+) camera$/) ?? source.match(/^(\w+)\/(?:people|film|road)$/);
  return camera ? say("camera", { name: name(camera[1]) }) : (lookUp("sources", source) ?? source);
}

// `detail` is the machine's own English sentence, where it tells more than these words.
export function explain({ cause, source, details, reason }) {
  const entry = lookUp("causes", cause);
  const values = Object.fromEntries(Object.entries(details).map(([key, value]) => [key, name(value)]));
  Object.assign(values, { cause, source: sourceName(source), camera: say("camera", { name: name(source) }) });
  const [says, advice] = (entry ?? books[language].unknown_cause).map((text) => fill(text, values));
  const isTechnical = !entry || ["error", "settings", "nodes", "limit", "address"].some((key) => key in details);
  return { says: says[0].toUpperCase() + says.slice(1), advice, detail: isTechnical ? reason : "" };
}
