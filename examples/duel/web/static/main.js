// Ties the page to the Go program, which finds the object below as `duel`.
import { query, room, server } from "./address.js";
import { Arena } from "./arena.js";
import { showBanner } from "./banner.js";
import { giveBack, hear, notify, yieldKeys } from "./chat.js";
import { startClock } from "./clock.js";
import { element } from "./dom.js";
import { showFigures } from "./figures.js";
import { Graph } from "./graph.js";
import { invite } from "./invitation.js";
import { takeButtons } from "./keyboard.js";
import { give, takeOrders } from "./orders.js";
import { showStatus, stage } from "./panel.js";
import { runProgram } from "./program.js";
import { secret } from "./seat.js";

const arena = new Arena(element("arena"));
const graph = new Graph(element("graph"));
let scene;
let matchScene; // the figures stay those of the last match, also in a warm-up
let stale = true; // so that a page that has stopped draws nothing

function report(status) {
  const begins = status.Stage !== stage();
  showStatus(status);
  if (begins && status.Stage === "playing") yieldKeys();
  if (begins && ["ended", "failed"].includes(status.Stage)) showBanner({ Title: status.Title });
}

function show(next) {
  scene = next;
  stale = true;
  arena.track(scene);
  showBanner(scene.Banner);
  if (stage() !== "playing") return;
  graph.track(scene.Network);
  matchScene = scene;
}

function draw() {
  if (!stale) return;
  stale = false;
  graph.draw();
  arena.draw(scene);
  if (matchScene) showFigures(matchScene);
}

const silent = { tick() {} }; // while Go has not set its own
const duel = globalThis.duel = {
  ...silent, server, room, query, secret, takeButtons, takeOrders, invite, notify, hear, giveBack,
  report: json => report(JSON.parse(json)),
  show: json => show(JSON.parse(json)),
};

addEventListener("resize", () => { stale = true; });
// The server keeps the seat of a tab that just vanishes, and would turn a new rival away. In a match that is as it should be.
addEventListener("pagehide", () => {
  if (stage() === "playing") return;
  give("close");
  duel.tick();
});
addEventListener("pageshow", event => event.persisted && location.reload());
startClock(() => duel.tick(), draw);
report(await runProgram());
Object.assign(duel, silent);
