// Ties the page to the Go program, which finds the object below as `arena`.
import { startClock } from "./clock.js";
import { takeControls } from "./controls.js";
import { Floor } from "./floor.js";

const element = id => document.getElementById(id);
// A ticket is in the fragment, which no server logs.
const wishes = new URLSearchParams(location.hash.slice(1));
let floor, board;

// write leaves a text that has not changed alone, so that a screen reader does not repeat it.
function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function show(picture) {
  arena.picture = picture;
  floor.track(picture);
  write("notice", picture.Notice);
  write("score", picture.Score);
  write("status", picture.Status);
  write("health", "♥".repeat(picture.Health));
  if (picture.News) write("news", picture.News);
  const lines = (picture.Fighters ?? []).map(f => ({ textContent: `${f.Name}: ${f.Kills}`, className: f.Seat === picture.Me ? "own" : "" }));
  if (board === (board = JSON.stringify(lines))) return;
  element("board").replaceChildren(...lines.map(line => Object.assign(document.createElement("li"), line)));
}

function end(notice, detail) {
  arena.tick = () => {};
  write("notice", notice);
  write("detail", detail);
  element("ticket").value = arena.ticket;
  element("again").hidden = false;
}

// The secret outlives a reload, so the tab gets its seat back.
function secret() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join(" ").padEnd(16);
  try {
    return sessionStorage.secret ??= fresh;
  } catch {
    return fresh; // the browser blocks site data
  }
}

const arena = globalThis.arena = {
  server: new URL("rtc", location).href, secret: secret(), ticket: wishes.get("ticket") ?? "", watch: wishes.has("watch"), leaving: false,
  tick() {}, // until Go has set its own
  begin: json => { floor = new Floor(element("floor"), JSON.parse(json)); },
  show: json => show(JSON.parse(json)),
  takeControls: () => takeControls(floor),
  end,
};

element("again").addEventListener("submit", event => {
  event.preventDefault();
  const next = new URLSearchParams({ ticket: element("ticket").value.trim() });
  if (event.submitter.value === "watch") next.set("watch", "");
  history.replaceState(null, "", `#${next}`);
  location.reload();
});
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", event => { arena.leaving ||= event.code === "Escape"; });
startClock(() => arena.tick(), () => floor?.draw());
try {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("arena.wasm"), go.importObject);
  arena.key = await (await fetch("key")).text();
  write("notice", "connecting");
  await go.run(instance);
  end("The game has stopped", "The browser's console says why.");
} catch (error) {
  end("The game could not be loaded", error.message);
}
