const lateMilliseconds = 25;

// The display paces the session, so that input is read just before it is drawn.
// A hidden tab gets no animation frames, and a worker's timer takes over.
export function startClock(tick, draw) {
  let animatedAt = 0;
  requestAnimationFrame(function animate() {
    requestAnimationFrame(animate);
    animatedAt = performance.now();
    tick();
    draw();
  });
  new Worker("metronome.js").onmessage = () => {
    if (performance.now() - animatedAt > lateMilliseconds) tick();
  };
}
