const flashMilliseconds = 250;
const colours = { floor: "#161c26", wall: "#3b4759", own: "#7bf1a8", other: "#ff7b72", hit: "#ffffff", shot: "#ffd866" };

// Floor draws the pictures of web/picture.go.
export class Floor {
  #shots = [];
  #hitAt = new Map();
  #picture;

  constructor(canvas, walls) {
    this.canvas = canvas;
    this.walls = walls;
    this.tile = canvas.width / walls[0].length;
  }

  // track takes every picture, also those that are never drawn.
  track(picture) {
    const now = performance.now();
    this.#picture = picture;
    this.#shots = this.#shots.filter(shot => now - shot.at < flashMilliseconds);
    for (const path of picture.Shots ?? []) this.#shots.push({ path, at: now });
    for (const seat of picture.Hits ?? []) this.#hitAt.set(seat, now);
  }

  // aimAt is the angle from the own fighter to a point of the window, or NaN if there is no such fighter.
  aimAt({ clientX, clientY }) {
    const own = this.#picture?.Fighters?.find(f => f.Seat === this.#picture.Me)?.At;
    const box = this.canvas.getBoundingClientRect(), tile = box.width / this.walls[0].length;
    return Math.atan2((clientY - box.top) / tile - own?.Y, (clientX - box.left) / tile - own?.X);
  }

  draw() {
    const pen = this.canvas.getContext("2d"), now = performance.now();
    pen.setTransform(this.tile, 0, 0, this.tile, 0, 0);
    this.walls.forEach((row, y) => row.forEach((wall, x) => {
      pen.fillStyle = wall ? colours.wall : colours.floor;
      pen.fillRect(x, y, 1, 1);
    }));
    pen.strokeStyle = colours.shot;
    for (const { path: [from, to], at } of this.#shots) {
      pen.lineWidth = Math.max(0.15 * (1 - (now - at) / flashMilliseconds), 0.01);
      pen.beginPath();
      pen.moveTo(from.X, from.Y);
      pen.lineTo(to.X, to.Y);
      pen.stroke();
    }
    pen.resetTransform();
    Object.assign(pen, { font: `bold ${0.6 * this.tile}px system-ui`, textAlign: "center", textBaseline: "middle" });
    for (const { Seat, At } of this.#picture?.Fighters ?? []) {
      if (!At) continue;
      const x = At.X * this.tile, y = At.Y * this.tile, own = Seat === this.#picture.Me;
      pen.fillStyle = now - this.#hitAt.get(Seat) < flashMilliseconds ? colours.hit : own ? colours.own : colours.other;
      pen.beginPath();
      pen.arc(x, y, this.tile / 2, 0, 2 * Math.PI);
      pen.fill();
      pen.fillStyle = colours.floor;
      pen.fillText(own ? "@" : Seat, x, y);
    }
  }
}
