// A row for each stream. Names come from the wire, so they only ever go in through textContent.

import { drawStrip } from "./charts.js";
import { colourOf, titleOf } from "./drawing.js";

const SIGNALS = { live: "● LIVE", lost: "✖ LOST", ended: "■ ended" };
const rows = new Map();

const duration = (seconds) =>
  seconds < 60 ? `${Math.floor(seconds)} s` : `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;

export function showRows(streams, watched, watch) {
  const list = document.getElementById("streams");
  for (const [name, element] of rows) {
    if (!streams.some(({ stream }) => stream === name)) rows.delete(name) && element.remove();
  }
  streams.forEach((row, index) => {
    if (!rows.has(row.stream)) {
      const element = document.getElementById("row").content.firstElementChild.cloneNode(true);
      element.onclick = () => watch(row.stream);
      rows.set(row.stream, element);
      list.insertBefore(element, list.children[index] ?? null);
    }
    fill(rows.get(row.stream), row, row.stream === watched);
  });
}

function fill(element, row, isWatched) {
  const part = (name) => element.querySelector(`.${name}`);
  const isKnown = row.signal === "live" && row.action !== null;
  element.className = `row ${row.signal}`;
  element.setAttribute("aria-pressed", isWatched);
  element.dataset.cuts = row.segments.filter((segment) => segment.cut).length;
  part("signal").textContent = SIGNALS[row.signal];
  part("name").textContent = part("name").title = row.stream;
  part("action").textContent = isKnown ? titleOf(row) : { live: "…", lost: "", ended: "" }[row.signal];
  part("action").classList.toggle("unknown", !isKnown);
  part("action").style.background = isKnown ? colourOf(row.action) : "";
  part("since").textContent = row.signal === "live" ? duration(row.action_seconds) : "";
  const delay = row.delay ? `${row.delay.toFixed(1)} s` : "–";
  part("figures").textContent =
    row.signal === "live" ? `${Math.round(row.rate)} Hz · loss ${(100 * row.loss).toFixed(1)}% · cut delay ${delay}` : row.signal === "lost" ? "no signal" : "\u00a0";
  drawStrip(element.querySelector("canvas"), row);
}
