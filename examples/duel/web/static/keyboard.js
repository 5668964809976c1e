// Keys go by their place, so WASD is a cluster on any layout.
import { element } from "./dom.js";
import { give } from "./orders.js";

// The bits of rules.Buttons.
const left = 1, right = 2, down = 4, up = 8, grab = 16, guard = 32, strike = 256, fire = 512;
const buttons = {
  KeyA: left, KeyD: right, KeyS: down, KeyW: up,
  ArrowLeft: left, ArrowRight: right, ArrowDown: down, ArrowUp: up,
  KeyJ: strike, KeyK: down | strike, KeyL: fire, KeyI: grab, Space: guard,
};
const orders = { KeyP: "pause", Escape: "leave" };

const held = new Set();
let tapped = 0; // so that a press between two frames is not lost

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === element("line")) return;
  if (event.code in buttons) {
    event.preventDefault();
    held.add(event.code);
    tapped |= buttons[event.code];
  } else if (event.code in orders && !event.repeat) {
    give(orders[event.code]);
  }
});
addEventListener("keyup", event => held.delete(event.code));

// A page without the focus never hears of the release.
addEventListener("blur", () => held.clear());
document.addEventListener("visibilitychange", () => held.clear());
element("line").addEventListener("focus", () => held.clear());

// takeButtons returns the input of one frame.
export function takeButtons() {
  let all = tapped;
  tapped = 0;
  for (const code of held) all |= buttons[code];
  return all;
}
