// Ties the page to the Go program, which finds the object below as `duel`.
import { query, room, server } from "./address.js";
import { Arena } from "./arena.js";
import { showBanner } from "./banner.js";
import { startClock } from "./clock.js";
import { element } from "./dom.js";
import { showFigures } from "./figures.js";
import { Graph } from "./graph.js";
import { invite } from "./invitation.js";
import { takeButtons, takeOrder } from "./keyboard.js";
import { notify, showStatus, stage } from "./panel.js";
import { runProgram } from "./program.js";
import { claimSeat, forgetSeat, onSeatTaken, secret } from "./seat.js";

const arena = new Arena(element("arena"));
const graph = new Graph(element("graph"));
let scene;
let stale = true; // so that a page whose match is over draws nothing

function report(status) {
  showStatus(status);
  if (status.Stage === "ended" || status.Stage === "failed") showBanner({ Title: status.Title });
  if (status.Stage === "ended") forgetSeat();
}

function show(next) {
  scene = next;
  stale = true;
  arena.track(scene);
  showBanner(scene.Banner);
  if (stage() === "playing") graph.track(scene.Network);
}

function draw() {
  if (!stale) return;
  stale = false;
  graph.draw();
  arena.draw(scene);
  if (scene && ["playing", "ended"].includes(stage())) showFigures(scene);
}

const silent = { tick() {}, moved() {} }; // while Go has not set its own
const duel = globalThis.duel = {
  ...silent, server, room, query, secret, takeButtons, takeOrder, invite, claimSeat, notify,
  report: json => report(JSON.parse(json)),
  show: json => show(JSON.parse(json)),
};

addEventListener("resize", () => { stale = true; });
onSeatTaken(() => duel.moved());
startClock(() => duel.tick(), draw);
report(await runProgram());
Object.assign(duel, silent);
