// What the page's address says. Go reads the settings in its query.
export const randomHex = bytes => Array.from(crypto.getRandomValues(new Uint8Array(bytes)), b => b.toString(16).padStart(2, "0")).join("");

const address = new URL(location);
address.search = new URLSearchParams([...address.searchParams].map(([name, value]) => [name.trim().toLowerCase(), value]));

export const room = address.searchParams.get("room")?.trim() || randomHex(4);
address.searchParams.set("room", room);
history.replaceState(null, "", address);

export const query = address.searchParams.toString();
export const server = new URL("signal", address).href;
