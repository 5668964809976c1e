// Browsers slow the timers of a hidden page, but not those of its worker. It ticks only when
// asked: on a busy page, the ticks of an interval could pile up ahead of the packets.
onmessage = () => setTimeout(() => postMessage(null), 1000 / 60);
