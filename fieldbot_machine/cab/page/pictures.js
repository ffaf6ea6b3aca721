// The cameras with their overlays. A tap makes one the large one.

import { request } from "./api.js";
import { byId, element, shape, whileShown } from "./dom.js";
import { name, say } from "./words.js";

function tile({ camera, job }, polygons) {
  const [figure, caption] = [element("figure", "", "blank"), element("figcaption")];
  const [frame, picture, outlines] = [shape("svg"), shape("image"), polygons.map(() => shape("polygon"))];
  frame.append(picture, ...outlines);
  figure.append(frame, caption);
  figure.onclick = () => {
    for (const each of byId("pictures").children) each.classList.toggle("large", each === figure);
  };
  let shownMs = -Infinity;

  // It is decoded first, so that the last one stays until then.
  async function show(blob) {
    const next = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
    await next.decode();
    URL.revokeObjectURL(picture.getAttribute("href") ?? "");
    picture.setAttribute("href", next.src);
    const size = [next.naturalWidth, next.naturalHeight];
    frame.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    outlines.forEach((each, at) => each.setAttribute("points", polygons[at].map((share, n) => share * size[n % 2])));
    shownMs = performance.now();
  }

  function label() {
    const isBlank = performance.now() - shownMs > 1000;
    figure.classList.toggle("blank", isBlank);
    caption.textContent = say(isBlank ? "no_picture" : "picture", { camera: name(camera), job: name(job) });
  }
  return { figure, show, label };
}

// One request at a time, so that the stop always finds a free connection.
export function setUpPictures({ pictures, polygons }) {
  const tiles = pictures.map((each) => tile(each, polygons));
  tiles[0].figure.classList.add("large");
  byId("pictures").style.setProperty("--others", Math.max(tiles.length - 1, 1));
  byId("pictures").append(...tiles.map((each) => each.figure));
  setInterval(() => tiles.forEach((each) => each.label()), 250);
  whileShown("work", 200, async () => {
    for (const [number, each] of tiles.entries()) {
      const response = await request("GET", `pictures/${number}`, {}, 2000);
      if (response.status === 200) await each.show(await response.blob());
    }
  });
}
