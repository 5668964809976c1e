// The bits of rules.Buttons. Keys go by their place, so WASD is a cluster on any layout.
const walks = { KeyA: 1, KeyD: 2, KeyW: 4, KeyS: 8 }, fire = 16;
const aims = { ArrowRight: 0, ArrowDown: Math.PI / 2, ArrowLeft: Math.PI, ArrowUp: -Math.PI / 2, Space: NaN };

const held = new Set();
const tapped = new Set(); // so that a press between two frames is not lost
let pointer;

function press(code) {
  held.add(code);
  tapped.add(code);
}

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.form) return;
  if (event.code in walks || event.code in aims) {
    event.preventDefault();
    press(event.code);
  }
});
addEventListener("keyup", event => held.delete(event.code));
addEventListener("pointermove", event => { pointer = event; });
addEventListener("pointerdown", event => {
  pointer = event;
  if (event.button === 0) press("pointer");
});
addEventListener("pointerup", () => held.delete("pointer"));
addEventListener("blur", () => held.clear()); // a page without the focus never hears of the release

// takeControls returns the input of one frame.
export function takeControls(floor) {
  const controls = { buttons: 0, aim: 0 };
  for (const code of [...tapped, ...held]) {
    controls.buttons |= walks[code] ?? fire;
    if (!(code in walks)) controls.aim = aims[code] ?? floor.aimAt(pointer);
  }
  tapped.clear();
  return controls;
}
