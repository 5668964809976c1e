import { cyan, gold, line, pink } from "./paint.js";

const spanMilliseconds = 7000;
const windowFrames = 8; // the deepest rollback

// Graph plots the ping as a line, each rollback as a bar of its depth, and stalls as marks.
export class Graph {
  #pen;
  #samples = [];

  constructor(canvas) { this.#pen = canvas.getContext("2d"); }

  track({ Ping, Depth, Stalls }) {
    const at = performance.now(), stalled = Stalls > (this.#samples.at(-1)?.Stalls ?? Stalls);
    this.#samples.push({ at, Ping, Depth, Stalls, stalled });
    while (at - this.#samples[0].at > spanMilliseconds) this.#samples.shift();
  }

  // fit gives the canvas the pixels of its place on the page, so that its labels stay legible.
  #fit() {
    const { canvas } = this.#pen, { clientWidth: width, clientHeight: height } = canvas;
    for (const [side, length] of Object.entries({ width, height })) {
      const pixels = Math.round(length * devicePixelRatio);
      if (canvas[side] !== pixels) canvas[side] = pixels;
    }
    this.#pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    return { width, height };
  }

  draw() {
    const pen = this.#pen, samples = this.#samples, { width, height } = this.#fit();
    const left = 52, right = width - 62, top = 10, bottom = height - 8;
    const scale = 50 * Math.ceil(Math.max(1, ...samples.map(s => s.Ping)) * 1.1 / 50);
    const x = ({ at }) => right - (samples.at(-1).at - at) / spanMilliseconds * (right - left);
    const y = share => bottom - share * (bottom - top);

    pen.clearRect(0, 0, width, height);
    pen.font = "11px system-ui, sans-serif";
    for (const share of [0, .5, 1]) {
      line(pen, "#ffffff18", 1, [left, y(share)], [right, y(share)]);
      Object.assign(pen, { fillStyle: cyan, textAlign: "right" }).fillText(`${scale * share} ms`, left - 6, y(share) + 4);
      Object.assign(pen, { fillStyle: pink, textAlign: "left" }).fillText(`${windowFrames * share} frames`, right + 6, y(share) + 4);
    }
    for (const sample of samples) {
      if (sample.Depth) line(pen, pink, 2, [x(sample), bottom], [x(sample), y(sample.Depth / windowFrames)]);
      if (sample.stalled) line(pen, gold, 2, [x(sample), 1], [x(sample), 6]);
    }
    line(pen, cyan, 2, ...samples.map(sample => [x(sample), y(sample.Ping / scale)]));
  }
}
