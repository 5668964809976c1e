import { colours, glow, gold, label, line, noise, place, white } from "./paint.js";

const lifeFrames = 40;
const looks = {
  hit: { colour: gold, sparks: 16, reach: 110, shake: 4, text: health => `-${health}` },
  critical: { colour: "#ff5c5c", sparks: 30, reach: 180, shake: 10, text: health => `-${health} CRITICAL` },
  block: { colour: "#b9c8ff", sparks: 8, reach: 60, text: () => "BLOCK" },
  launch: { sparks: 8, reach: 45 },
  clash: { colour: white, sparks: 28, reach: 160, shake: 6 },
  heal: { colour: "#5cff9d", sparks: 14, reach: 80, text: health => `+${health}` },
  knockout: { colour: white, sparks: 48, reach: 380, shake: 16 },
};
const calm = matchMedia("(prefers-reduced-motion: reduce)");

// Effects are drawn from their age alone, with no particles to keep. So one that a
// rollback cancels just vanishes, and one that is learnt late starts part-way through.
export class Effects {
  #shown = new Map();
  #frame = 0;

  track({ Effects, Frame }) {
    for (const effect of Effects ?? []) {
      const key = `${effect.Frame} ${effect.Kind} ${effect.Player}`;
      if (effect.Cancelled) this.#shown.delete(key);
      else this.#shown.set(key, effect);
    }
    this.#frame = Frame;
    for (const [key, effect] of this.#shown) {
      if (Frame < effect.Frame || Frame - effect.Frame >= lifeFrames) this.#shown.delete(key);
    }
  }

  #age(effect) { return (this.#frame - effect.Frame) / lifeFrames; }

  // shake is how far to move the picture.
  shake() {
    let force = 0;
    for (const effect of this.#shown.values()) force += (looks[effect.Kind].shake ?? 0) * (1 - this.#age(effect)) ** 4;
    return calm.matches ? [0, 0] : [Math.sin(this.#frame * 2.1) * force, Math.cos(this.#frame * 2.9) * force];
  }

  draw(pen) {
    for (const effect of this.#shown.values()) {
      const { colour = colours[effect.Player], sparks, reach, text } = looks[effect.Kind];
      const [x, y] = place(effect), age = this.#age(effect), spread = 1 - (1 - age) ** 4;
      pen.save();
      pen.globalAlpha = 1 - age * age;
      pen.globalCompositeOperation = "lighter";
      glow(pen, colour, x, y, reach * .6 * (1 - age) ** 2);
      for (let i = 0; i < sparks; i++) {
        const angle = noise(effect.Frame + i * .37) * 2 * Math.PI, far = reach * (.35 + noise(effect.Frame + i * .91) * .65);
        const at = share => [x + Math.cos(angle) * far * share, y + Math.sin(angle) * far * share + 40 * age * age];
        line(pen, colour, 3.5 * (1 - age), at(spread * (.6 + .4 * age)), at(spread));
      }
      pen.globalCompositeOperation = "source-over";
      if (text) label(pen, text(effect.Health), colour, 26, x, y - 60 - spread * 40);
      pen.restore();
    }
  }
}
