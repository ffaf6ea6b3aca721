// Requests to the machine. The pairing secret comes once in the address, and is then kept on the device.

import { notice } from "./dom.js";
import { say } from "./words.js";

function takeSecret() {
  if (!/^#[\w-]{22,}$/.test(location.hash)) return;
  localStorage.setItem("secret", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
takeSecret();
addEventListener("hashchange", takeSecret);

export async function request(method, path, query = {}, limitMs = 5000) {
  const secret = localStorage.getItem("secret");
  const limit = new AbortController();
  setTimeout(() => limit.abort(), limitMs);
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
    method,
    headers: secret ? { Authorization: `Bearer ${secret}` } : {},
    signal: limit.signal,
  });
  if (!response.ok) throw Object.assign(new Error((await response.json()).error), { status: response.status });
  return response;
}

export const get = async (path, query, limitMs) => (await request("GET", path, query, limitMs)).json();

export const complain = (error) => notice(error.status ? say("refused", { why: error.message }) : say("no_answer"));

// For a command that takes a while. The machine runs one at a time, and so the stop always finds a free connection.
export async function busy(button, work) {
  button.disabled = true;
  notice(say("wait"));
  try {
    await work(310_000);
    notice("");
  } catch (error) {
    complain(error);
  }
  button.disabled = false;
}
