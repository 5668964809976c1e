// This tab's claim to a seat in the room.
import { randomHex, room } from "./address.js";

const key = `secret ${room}`;

function storage() {
  try {
    return sessionStorage;
  } catch {
    return {}; // the browser blocks site data, so a reload loses the seat
  }
}

// The secret outlives a reload, so the tab gets its seat back.
export const secret = storage()[key] ??= randomHex(16);
export const forgetSeat = () => delete storage()[key];

// A duplicated tab inherits the secret, and the server gives the seat to the later one.
const duplicates = new BroadcastChannel(`seat ${secret}`);
let claimed = false;

// claimSeat tells the tab that held the seat, once the server has let this one in.
export function claimSeat() {
  if (!claimed) duplicates.postMessage(null);
  claimed = true;
}

// A tab that is still entering comes later than the claim, and so will have the seat.
export function onSeatTaken(handle) {
  duplicates.onmessage = () => claimed && handle();
}
