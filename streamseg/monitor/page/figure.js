// The performer: a skeleton, markers, or else traces of the channels.

import { begin, colourOf, DIM, dot, fit, INK, range, stroke } from "./drawing.js";

const MOST_TRACES = 8;

const multiply = ([a, b, c, d], [x, y, z, w]) => [
  d * x + a * w + b * z - c * y,
  d * y - a * z + b * w + c * x,
  d * z + a * y - b * x + c * w,
  d * w - a * x - b * y - c * z,
];

function place(parent, vector) {
  const [x, y, z, w] = parent.rotation;
  const turned = multiply(multiply(parent.rotation, [...vector, 0]), [-x, -y, -z, w]);
  return parent.position.map((part, axis) => part + turned[axis]);
}

function localRotation({ rotation = [], order = "" }, values) {
  const parts = rotation.map((channel) => values[channel] ?? 0);
  if (order === "xyzw") {
    const length = Math.hypot(...parts);
    return length ? parts.map((part) => part / length) : [0, 0, 0, 1];
  }
  return parts.reduce((result, degrees, index) => {
    const step = [0, 0, 0, Math.cos((degrees * Math.PI) / 360)];
    step["XYZ".indexOf(order[index])] = Math.sin((degrees * Math.PI) / 360);
    return multiply(result, step);
  }, [0, 0, 0, 1]);
}

// Each bone as its two ends in the world. A marker's ends are the same point.
function bonesOf(layout, values) {
  const placed = [];
  const bones = [];
  for (const joint of layout.joints ?? []) {
    const parent = placed[joint.parent] ?? { position: [0, 0, 0], rotation: [0, 0, 0, 1] };
    const local = [0, 1, 2].map((axis) => values[joint.position?.[axis]] ?? joint.offset?.[axis] ?? 0);
    const pose = { position: place(parent, local), rotation: multiply(parent.rotation, localRotation(joint, values)) };
    placed.push(pose);
    bones.push([joint.parent >= 0 ? parent.position : pose.position, pose.position]);
    if (joint.tip) bones.push([pose.position, place(pose, joint.tip)]);
  }
  return bones;
}

export class Figure {
  constructor(layout) {
    this.layout = layout;
    this.recent = [];
    this.up = layout.up;
    this.size = 0;
  }

  add(values) {
    this.recent = [...this.recent.slice(-119), values];
  }

  drawLatest(canvas) {
    if (this.recent.length && !this.drawBody(canvas, this.recent.at(-1), 4)) this.drawTraces(canvas);
  }

  drawKey(canvas, values) {
    if (!this.drawBody(canvas, values, 2)) this.drawBars(canvas, values);
  }

  drawBody(canvas, values, thickness) {
    const bones = bonesOf(this.layout, values);
    const spans = [0, 1, 2].map((axis) => range(bones.map(([, end]) => end[axis]))).map(([low, high]) => high - low);
    if (bones.length < 3 || !(Math.max(...spans) > 0)) return false;
    // BVH does not say which way is up, and people mostly start upright.
    this.up ??= spans[2] > 1.5 * spans[1] ? "z" : "y";
    this.size = Math.max(0.999 * this.size, ...spans);
    const project = ([x, y, z]) => (this.up === "z" ? [0.87 * x + 0.5 * y, z] : [0.87 * x - 0.5 * z, y]);
    const { pen, width, height } = begin(canvas);
    const toScreen = fit(bones.flat().map(project), width, height, this.size);
    const lines = bones.map((bone) => bone.map(project).map(toScreen));
    for (const line of lines) stroke(pen, line, INK, thickness);
    for (const [, end] of lines) dot(pen, end, 0.8 * thickness, colourOf(0));
    return true;
  }

  drawTraces(canvas) {
    const { pen, width, height } = begin(canvas);
    const names = this.layout.channels.slice(0, MOST_TRACES);
    const lane = height / names.length;
    names.forEach((name, channel) => {
      const series = this.recent.map((values) => values[channel] ?? NaN);
      const [low, high] = range(series);
      const y = (value) => lane * (channel + 0.95 - (0.62 * (value - low)) / (high - low || 1));
      stroke(pen, series.map((value, index) => [(index * width) / 119, y(value)]), colourOf(channel), 1.5);
      pen.fillStyle = DIM;
      pen.fillText(name, 2, lane * channel + 12);
    });
  }

  drawBars(canvas, values) {
    const { pen, width, height } = begin(canvas);
    const shown = values.slice(0, MOST_TRACES);
    const largest = Math.max(...shown.map(Math.abs)) || 1;
    shown.forEach((value, channel) => {
      const x = width * (0.2 + (0.6 * (channel + 0.5)) / shown.length);
      stroke(pen, [[x, height / 2], [x, height * (0.5 - (0.45 * value) / largest)]], colourOf(channel), 4);
    });
  }
}
