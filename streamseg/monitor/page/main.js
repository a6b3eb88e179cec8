// The connection, the header and the alarms.

import { byId, Detail, element } from "./detail.js";
import { showRows } from "./overview.js";

const SILENT_MS = 3000;
const FEW_STREAMS = 2;

let socket, detail, state, complaint;
let heard = 0;

const send = (command) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(command));

function connect() {
  const address = new URL(`feed${location.search}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket?.close();
  socket = new WebSocket(address);
  heard = Date.now();
  socket.onopen = () => detail && send({ type: "Watch", stream: detail.stream });
  socket.onmessage = ({ data }) => {
    heard = Date.now();
    const message = JSON.parse(data);
    if (message.view === "overview") showOverview(message);
    else if (message.view === "error") complaint = { text: message.text, until: Date.now() + 5000 };
    else if (message.stream === detail?.stream) detail.show(message);
  };
}

// A frozen service leaves the socket open, so silence counts too.
function keepConnected() {
  if (socket.readyState === WebSocket.CLOSED || Date.now() - heard > SILENT_MS) {
    document.body.classList.add("offline");
    showAlarms(["✖ No contact with the service. Reconnecting…"]);
    connect();
  }
}

function showAlarms(texts) {
  if (byId("alarms").textContent !== texts.join("")) byId("alarms").replaceChildren(...texts.map((text) => element("p", text)));
}

function watch(stream) {
  const row = state.streams.find((each) => each.stream === stream);
  detail = new Detail(stream, row.run, send);
  detail.showRow(row);
}

function showOverview(next) {
  const previous = state;
  state = next;
  const { streams } = state;
  const named = (signal) => streams.filter((row) => row.signal === signal).map((row) => row.stream);
  document.body.classList.remove("offline");
  showAlarms([
    ...(named("lost").length ? [`✖ Signal lost: ${named("lost").join(", ")}`] : []),
    ...state.alarms.map((text) => `⚠ ${text}`),
    ...(complaint?.until > Date.now() ? [`⚠ ${complaint.text}`] : []),
  ]);
  byId("count").textContent = `${named("live").length} live${state.recording ? " · recording" : ""}`;
  showControls(previous);
  showEmpty();
  document.querySelector("main").hidden = !streams.length;
  document.querySelector("main").classList.toggle("few", streams.length <= FEW_STREAMS);
  const row = streams.find(({ stream }) => stream === detail?.stream) ?? streams[0];
  if (row && (row.stream !== detail?.stream || row.run !== detail.run)) watch(row.stream);
  showRows(streams, detail?.stream, watch);
  if (row) detail.showRow(row);
}

function showControls(previous) {
  byId("take-state").textContent = state.take ? `▶ ${state.take}${state.recording ? "" : " (not recorded)"}` : "";
  byId("take-state").className = state.take ? "rolling" : "";
  byId("take-button").textContent = state.take ? "Stop take" : "Start take";
  if (state.latency !== previous?.latency) byId("latency").value = state.latency;
  if (state.min_segment !== previous?.min_segment) byId("min-segment").value = state.min_segment;
}

function showEmpty() {
  byId("empty").hidden = state.streams.length > 0;
  byId("inputs").textContent = state.inputs.join(", ");
  const command = `streamseg replay TAKE.bvh --to ${state.inputs[0].replace("0.0.0.0", location.hostname)}`;
  if (byId("command").textContent !== command) byId("command").textContent = command; // keeps a selection
  byId("rejected").textContent = state.rejected ? `${state.rejected} messages were rejected; the service's log says why.` : "";
}

byId("tune").onsubmit = (submit) => {
  submit.preventDefault();
  send({ type: "Tune", latency: byId("latency").valueAsNumber, min_segment: byId("min-segment").valueAsNumber });
};

byId("take").onsubmit = (submit) => {
  submit.preventDefault();
  if (state.take) {
    send({ type: "StopTake" });
    byId("take-number").stepUp();
  } else {
    send({ type: "StartTake", slate: byId("slate").value, take: byId("take-number").valueAsNumber });
  }
};

connect();
setInterval(keepConnected, 500);
