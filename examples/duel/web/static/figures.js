// The network's figures, under the arena.
import { element, write } from "./dom.js";

export function showFigures({ Network, Frame, Fighters }) {
  const { Ping, Rollbacks, Stalls, Loss, Delay, StandIns } = Network;
  write("ping", Ping ? `${Ping.toFixed(0)} ms` : "–");
  write("rollbacks", Rollbacks);
  write("stalls", Stalls);
  write("loss", `${(Loss * 100).toFixed(0)}%`);
  write("delay", Delay);
  write("frame", Frame);
  element("late").hidden = !StandIns;
  write("stand-ins", StandIns?.map((count, seat) => `${Fighters[seat].Name} ${count}`).join(", ") ?? "");
}
