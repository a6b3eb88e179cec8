// The timeline, the evidence and the embedding.

import { begin, colourOf, DIM, dot, fit, INK, LINE, stroke, titleOf } from "./drawing.js";

export const SECONDS_SHOWN = 60;

const xOf = (time, now, width) => width * (1 - (now - time) / SECONDS_SHOWN);

function segmentsOf(row) {
  const open = { start: row.time - row.action_seconds, end: row.time, action: row.action, label: row.label };
  return row.signal === "live" ? [...row.segments, open] : row.segments;
}

function fillSegments(pen, row, width, height) {
  for (const segment of segmentsOf(row)) {
    const left = xOf(segment.start, row.time, width);
    pen.fillStyle = segment.action === null ? LINE : colourOf(segment.action);
    pen.fillRect(left + 1, 0, xOf(segment.end, row.time, width) - left - 1, height);
  }
}

export function drawStrip(canvas, row) {
  const { pen, width, height } = begin(canvas);
  fillSegments(pen, row, width, height);
}

export function drawTimeline(canvas, row, analysis, selected) {
  const { pen, width, height } = begin(canvas);
  const band = height - 34;
  const x = (time) => xOf(time, row.time, width);
  fillSegments(pen, row, width, band);
  if (analysis.undecided_from !== undefined) {
    hatch(pen, x(Math.max(analysis.undecided_from, row.time - row.action_seconds)), width, band);
  }
  pen.font = "bold 15px system-ui, sans-serif";
  for (const segment of segmentsOf(row)) {
    const [left, right] = [Math.max(x(segment.start), 0), x(segment.end)];
    const fits = (text) => pen.measureText(text).width < right - left - 10;
    pen.fillStyle = "#000";
    if (segment.action !== null) pen.fillText([titleOf(segment), `${segment.action}`].find(fits) ?? "", left + 7, band / 2 + 5);
    if (segment.cut) stroke(pen, [[right, 0], [right, band + 12]], INK, 3);
    if (selected && segment.seq === selected.seq) stroke(pen, [[left + 5, band - 6], [right - 5, band - 6]], "#000", 4);
  }
  for (const time of analysis.keys ?? []) stroke(pen, [[x(time), band + 4], [x(time), band + 11]], DIM, 1);
  pen.font = "13px system-ui, sans-serif";
  pen.fillStyle = DIM;
  for (let time = Math.max(0, 10 * Math.ceil((row.time - SECONDS_SHOWN) / 10)); x(time) < width - 40; time += 10) {
    pen.fillText(`${time} s`, x(time), height - 4);
  }
}

function hatch(pen, left, right, height) {
  pen.save();
  pen.beginPath();
  pen.rect(left, 0, right - left, height);
  pen.clip();
  for (let x = left - height; x < right; x += 9) stroke(pen, [[x, height], [x + height, 0]], "#0004", 2);
  pen.restore();
}

export function segmentAt(canvas, row, offsetX) {
  const time = row.time - SECONDS_SHOWN * (1 - offsetX / canvas.clientWidth);
  return row.segments.find(({ start, end }) => start <= time && time < end);
}

export function drawEvidence(canvas, evidence, cuts, now) {
  const { pen, width, height } = begin(canvas);
  const y = (value) => height - 3 - (Math.min(Math.max(value, 0), 1.5) / 1.5) * (height - 6);
  pen.setLineDash([6, 6]);
  stroke(pen, [[0, y(1)], [width, y(1)]], DIM, 1);
  pen.setLineDash([]);
  pen.fillStyle = DIM;
  pen.fillText("threshold", 2, y(1) - 5);
  stroke(pen, evidence.map(([time, value]) => [xOf(time, now, width), y(value)]), colourOf(1), 2);
  // Evidence falls as soon as it makes a cut, usually between two samples.
  for (const time of cuts) dot(pen, [xOf(time, now, width), y(1)], 5, INK);
}

export function drawEmbedding(canvas, { points = [], clusters = [] }) {
  const { pen, width, height } = begin(canvas);
  const placed = points.map(fit(points, width, height));
  stroke(pen, placed, LINE, 1);
  placed.forEach((point, index) => dot(pen, point, 3, colourOf(clusters[index])));
  if (placed.length) dot(pen, placed.at(-1), 7, INK);
}
