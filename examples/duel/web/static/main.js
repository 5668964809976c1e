// Ties the page to the Go program, which finds the object below as `duel`.
// What comes from the link, the server or a peer is only ever set as text.
import { Arena } from "./arena.js";
import { Graph } from "./graph.js";
import { takeButtons, takeOrder } from "./keyboard.js";

const element = id => document.getElementById(id);
const write = (id, text) => { element(id).textContent = text; };
const randomHex = bytes => Array.from(crypto.getRandomValues(new Uint8Array(bytes)), b => b.toString(16).padStart(2, "0")).join("");

const address = new URL(location);
const room = address.searchParams.get("room")?.trim() || randomHex(4);
address.searchParams.set("room", room);
history.replaceState(null, "", address);
const server = new URL("signal", address).href;
const relayed = address.searchParams.get("relayed")?.trim() ?? "0";
const viaRelay = relayed === "1";

// The secret outlives a reload, so the tab gets its seat back.
const secretKey = `secret ${room}`;
sessionStorage[secretKey] ??= randomHex(16);

write("room", room);
// The command is for pasting into a shell, so it holds only a harmless code.
const place = `${server} ${/^\w[\w-]*$/.test(room) ? room : "ROOM"}`;
write("command", `duel join ${place}${viaRelay ? " --relayed" : ""}`);
write("relay", `relay ${place} --deadline 50ms`);
element("relaying").hidden = !viaRelay;
element("link").value = new URL(`?${new URLSearchParams(viaRelay ? { room, relayed } : { room })}`, address);
element("copy").onclick = ({ target }) => {
  element("link").select();
  navigator.clipboard?.writeText(element("link").value); // absent on plain HTTP, where the selection must do
  target.blur(); // Space is for blocking
};

const arena = new Arena(element("arena"));
const graph = new Graph(element("graph"));
let scene;

const duel = globalThis.duel = {
  server, room, relayed, takeButtons, takeOrder,
  secret: sessionStorage[secretKey],
  lag: address.searchParams.get("lag")?.trim() || "0",
  tick() {}, // until Go sets its own
  notify: text => write("notice", text),
  report(stage, detail) {
    document.body.dataset.stage = stage;
    document.title = `duel: ${stage}`;
    write("status", detail);
    if (stage === "ended") delete sessionStorage[secretKey];
  },
  show(json) {
    scene = JSON.parse(json);
    arena.track(scene);
    if (document.body.dataset.stage === "playing") graph.track(scene.Network);
  },
};

function draw() {
  const { stage } = document.body.dataset;
  arena.draw(scene, stage);
  graph.draw();
  if (stage !== "playing" || !scene) return;
  const { Ping, Rollbacks, Stalls, Loss, Delay, StandIns } = scene.Network;
  write("ping", `${Ping.toFixed(0)} ms`);
  write("rollbacks", Rollbacks);
  write("stalls", Stalls);
  write("loss", `${(Loss * 100).toFixed(0)}%`);
  write("delay", Delay);
  write("frame", scene.Frame);
  element("late").hidden = !StandIns;
  write("stand-ins", StandIns?.map((count, seat) => `${scene.Local?.includes(seat) ? "you" : "rival"} ${count}`).join(", ") ?? "");
}

// The display paces the session, so that input is read just before it is drawn.
// A hidden tab gets no animation frames, and a worker's timer takes over.
const lateMilliseconds = 25;
let animatedAt = 0;
requestAnimationFrame(function animate() {
  requestAnimationFrame(animate);
  animatedAt = performance.now();
  duel.tick();
  draw();
});
new Worker("metronome.js").onmessage = () => {
  if (performance.now() - animatedAt > lateMilliseconds) duel.tick();
};

try {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("duel.wasm"), go.importObject);
  await go.run(instance);
  throw new Error("the game has stopped; the console says why");
} catch (error) {
  duel.tick = () => {};
  duel.report("failed", error.message);
}
