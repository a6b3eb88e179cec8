// The one stream that is being watched.

import { drawEmbedding, drawEvidence, drawTimeline, SECONDS_SHOWN, segmentAt } from "./charts.js";
import { begin, titleOf } from "./drawing.js";
import { Figure } from "./figure.js";

export const byId = (id) => document.getElementById(id);
export const element = (tag, text = "") => Object.assign(document.createElement(tag), { textContent: text });

export class Detail {
  constructor(stream, run, send) {
    Object.assign(this, { stream, run, send, analysis: {}, evidence: [] });
    byId("watched").textContent = stream;
    byId("key-poses").hidden = true;
    begin(byId("figure"));
    byId("timeline").onclick = (click) => this.select(segmentAt(byId("timeline"), this.row, click.offsetX));
    // The performer may move on while the name is being typed.
    byId("label").onfocus = () => (this.naming = this.target());
    byId("label").onblur = () => byId("label").value || (this.naming = undefined);
    byId("naming").onsubmit = (submit) => {
      submit.preventDefault();
      const action = this.target();
      if (action !== undefined) send({ type: "Name", stream, action, label: byId("label").value });
      byId("label").value = "";
      byId("label").blur();
      this.naming = undefined;
    };
    send({ type: "Watch", stream });
  }

  target() {
    return this.naming ?? this.selected?.action ?? this.row?.action ?? undefined;
  }

  select(segment) {
    this.selected = segment?.seq === this.selected?.seq ? undefined : segment;
    this.naming = undefined;
    byId("key-poses").hidden = true;
    if (this.selected) this.send({ type: "ShowKeys", stream: this.stream, seq: segment.seq });
  }

  showRow(row) {
    this.row = row;
    byId("naming-prompt").textContent = this.target() === undefined ? "No action yet" : `Call action ${this.target()}`;
    byId("naming").hidden = row.signal === "ended";
    drawTimeline(byId("timeline"), row, this.analysis, this.selected);
    drawEvidence(byId("evidence"), this.evidence, this.analysis.decided ?? [], row.time);
  }

  show(message) {
    if (message.view === "layout") this.figure = new Figure(message.layout);
    if (message.view === "analysis") this.showAnalysis(message);
    if (message.view === "key_poses" && message.seq === this.selected?.seq) this.showKeyPoses(message);
    if (message.view === "pose") {
      this.figure?.add(message.values);
      this.figure?.drawLatest(byId("figure"));
    }
  }

  showAnalysis(analysis) {
    this.analysis = analysis;
    if (analysis.time !== undefined) {
      this.evidence = this.evidence.filter(([time]) => time > analysis.time - SECONDS_SHOWN);
      this.evidence.push([analysis.time, analysis.evidence]);
    }
    drawEmbedding(byId("embedding"), analysis);
    byId("chosen-title").textContent = `Chosen by entropy${analysis.chosen ? `: ${analysis.chosen}` : ""}`;
    byId("chosen").replaceChildren(...(analysis.channels ?? []).map((name) => element("li", name)));
  }

  showKeyPoses({ frames, poses }) {
    const { start, end } = this.selected;
    byId("key-poses").hidden = false;
    byId("key-title").textContent = `Key poses of ${titleOf(this.selected)}, ${start.toFixed(1)} to ${end.toFixed(1)} s, by frame`;
    const canvases = poses.map(() => element("canvas"));
    byId("keys").replaceChildren(...poses.map(() => element("figure")));
    canvases.forEach((canvas, index) => byId("keys").children[index].append(canvas, element("figcaption", frames[index])));
    canvases.forEach((canvas, index) => this.figure?.drawKey(canvas, poses[index]));
    byId("key-poses").scrollIntoView({ block: "nearest" });
  }
}
