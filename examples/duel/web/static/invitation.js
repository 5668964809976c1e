// The ways to ask a rival in: the room's link, and commands for a terminal.
import { room, server } from "./address.js";
import { create, element, write } from "./dom.js";

const feedbackMilliseconds = 2000;
let feedbackTimer;

// A line must not break inside a flag, as it would at a hyphen.
const writeCommand = (id, text) => element(id).replaceChildren(...text.split(/( )/).map(word => word === " " ? word : create("span", "", word)));

export function invite(relayed) {
  // The commands are for pasting into a shell, so they hold only a harmless code.
  const place = `${server} ${/^\w[\w-]*$/.test(room) ? room : "ROOM"}`;
  writeCommand("command", `duel join ${place}${relayed ? " --relayed" : ""}`);
  writeCommand("relay", `relay ${place} --deadline 50ms`);
  element("link").value = new URL(`?${new URLSearchParams(relayed ? { room, relayed: 1 } : { room })}`, location);
}

async function copyLink() {
  element("link").select();
  try {
    await navigator.clipboard.writeText(element("link").value);
    return true;
  } catch {
    return document.execCommand("copy"); // plain HTTP has no navigator.clipboard
  }
}

write("room", room);
invite(false);
element("copy").onclick = async () => {
  write("copy", await copyLink() ? "Copied" : "Copy by hand");
  document.activeElement.blur(); // Space is for blocking
  clearTimeout(feedbackTimer);
  feedbackTimer = setTimeout(() => write("copy", "Copy link"), feedbackMilliseconds);
};
