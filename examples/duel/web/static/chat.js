// The log of what was said and what has happened, and the field under it.
import { create, element, write } from "./dom.js";
import { give } from "./orders.js";
import { stage } from "./panel.js";

const maxLines = 200;
const log = element("log"), field = element("line");

function append(line) {
  log.prepend(line); // the style sheet puts the first at the bottom, and keeps that in view
  log.children[maxLines]?.remove();
}

export const notify = text => append(create("li", "notice", text));

export const hear = (fighter, name, text) => append(create("li", "", create("bdi", `who ${fighter}`, name), " ", create("bdi", "", text)));

// giveBack returns a line that could not be sent to the field, beside whatever is there.
export function giveBack(text, why) {
  field.value = `${field.value} ${text}`.trim();
  write("unsent", why);
}

// yieldKeys gives the keyboard to the fighter, unless a line is half typed.
export function yieldKeys() {
  if (!field.value) field.blur();
}

element("chat").onsubmit = event => {
  event.preventDefault();
  const text = field.value.trim();
  if (text) give("say", text);
  field.value = "";
  write("unsent", "");
  if (!text || stage() === "playing") document.activeElement.blur();
};

addEventListener("keydown", event => {
  if (event.isComposing || event.repeat) return;
  if (event.key === "Escape") field.blur();
  if (event.key === "Enter" && event.target === document.body) {
    event.preventDefault(); // or it would send the line too
    field.focus();
  }
});
