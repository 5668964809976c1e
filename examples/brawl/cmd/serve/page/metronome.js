// Browsers slow the timers of a hidden page, but not those of its worker.
setInterval(() => postMessage(null), 1000 / 60);
