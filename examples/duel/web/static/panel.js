// The panel beside the arena: where things stand, who is there, and what to do next.
import { create, element, write } from "./dom.js";
import { give } from "./orders.js";

const buttons = [element("choice"), element("other-choice")];

export const stage = () => document.body.dataset.stage;

function row({ Fighter, Name, You, Ready, Mark, Link }) {
  return create("li", "",
    create("b", `who ${Fighter}`, Fighter), create("bdi", "name", Name),
    create("span", "link", You ? "you" : Link), create("span", Ready ? "mark ready" : "mark", Mark));
}

// showStatus takes a status of status.go. The style sheet shows and hides by its Stage.
export function showStatus({ Stage, Title, Advice = "", Detail = "", Again = "", Offer = "", Choices, Members, NeedsRival, NeedsRelay, Reconnecting }) {
  document.body.dataset.stage = Stage;
  document.title = `duel: ${Offer || Title}`;
  write("status", Title);
  write("advice", Advice);
  write("offer", Offer);
  write("detail", Detail);
  write("again", Again);
  element("members").replaceChildren(...(Members ?? []).map(row));
  const shown = { details: Detail, again: Again, members: Members, chat: Members, inviting: NeedsRival, relaying: NeedsRelay, outage: Reconnecting };
  for (const [id, on] of Object.entries(shown)) element(id).hidden = !on;
  buttons.forEach((button, i) => {
    const { Order = "", Label = "" } = Choices?.[i] ?? {};
    Object.assign(button, { value: Order, hidden: !Order });
    write(button.id, Label);
  });
  if (Again && !Members) element("again").focus();
}

for (const button of buttons) {
  button.onclick = event => {
    give(button.value);
    if (event.detail) button.blur(); // after a click, Enter is for the chat
  };
}
element("again").onclick = () => location.reload();
