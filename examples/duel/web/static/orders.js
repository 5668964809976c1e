// What the player has asked for, until Go takes it. The kinds are those of page.go.
const orders = [];

export const give = (kind, text = "") => { orders.push({ kind, text }); };
export const takeOrders = () => orders.splice(0);
