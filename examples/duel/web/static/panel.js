// The panel beside the arena: where things stand, what to do next, and what has happened.
import { element, write } from "./dom.js";

const maxNotices = 6;

export const stage = () => document.body.dataset.stage;

// showStatus takes a status of status.go. The style sheet shows and hides by its Stage.
export function showStatus({ Stage, Title, Advice = "", Detail = "", Again = "" }) {
  document.body.dataset.stage = Stage;
  document.title = `duel: ${Title}`;
  write("status", Title);
  write("advice", Advice);
  write("detail", Detail);
  write("again", Again);
  element("details").hidden = !Detail;
  element("again").hidden = !Again;
  if (Again) element("again").focus();
}

export function notify(text) {
  const notices = element("notices");
  notices.prepend(Object.assign(document.createElement("li"), { textContent: text }));
  notices.children[maxNotices]?.remove();
}

element("again").onclick = () => location.reload();
