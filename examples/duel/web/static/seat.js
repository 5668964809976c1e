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

// The secret outlives a reload, so the tab gets its seat back. A duplicate inherits it, and takes the seat.
export const secret = storage()[key] ??= randomHex(16);
