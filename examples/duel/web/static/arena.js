import { paintBackdrop } from "./backdrop.js";
import { Effects } from "./effects.js";
import { Figure } from "./fighter.js";
import { colours, disc, glow, gold, label, line, place, white } from "./paint.js";

// Arena draws the fight. It tracks every scene, also those that are never drawn.
export class Arena {
  #pen;
  #backdrop;
  #effects = new Effects();
  #figures = colours.map(colour => new Figure(colour));
  #recentHealth = [1, 1];

  constructor(canvas) {
    this.#pen = canvas.getContext("2d", { alpha: false });
    this.#backdrop = paintBackdrop(canvas.width, canvas.height);
  }

  track(scene) {
    this.#effects.track(scene);
    scene.Fighters.forEach((fighter, p) => {
      this.#figures[p].track(fighter, scene.Frame);
      this.#recentHealth[p] = Math.max(fighter.Health, this.#recentHealth[p] - .002);
    });
  }

  draw(scene) {
    const pen = this.#pen;
    pen.drawImage(this.#backdrop, 0, 0);
    if (!scene) return;
    pen.save();
    pen.translate(...this.#effects.shake());
    if (scene.Heart) {
      const [x, y] = place(scene.Heart);
      glow(pen, "#5cff9d", x, y, 36 + Math.sin(scene.Frame / 6) * 6);
      label(pen, "♥", "#5cff9d", 36, x, y + 12);
    }
    scene.Fighters.forEach((fighter, p) => this.#figures[p].draw(pen, fighter, scene.Frame));
    this.#effects.draw(pen);
    pen.restore();

    for (const p of [0, 1]) this.#drawScore(scene, p);
    if (scene.Fighting) label(pen, scene.Seconds, white, 44, 598, 58);
  }

  #drawScore({ Fighters, Local }, p) {
    const pen = this.#pen, side = p ? 1 : -1, across = share => 600 + side * (70 + 490 * share);
    const bar = (colour, width, share) => share > 0 && line(pen, colour, width, [across(0), 42], [across(share), 42]);
    bar("#ffffff20", 24, 1);
    bar(gold, 16, this.#recentHealth[p]);
    bar(colours[p], 16, Fighters[p].Health);
    const outer = p ? "right" : "left";
    const size = pen.canvas.clientWidth < 700 ? 36 : 20; // on a phone, the canvas shrinks to a third
    label(pen, Fighters[p].Name + (Local?.[0] === p ? " · YOU" : ""), colours[p], size, across(1.015), 62 + size, outer);
    for (const win of [0, 1]) disc(pen, Fighters[p].Wins > win ? gold : "#ffffff30", across(win * .045), 74, 7);
    const { Combo } = Fighters[1 - p];
    if (Combo > 1) label(pen, `${Combo} HITS`, gold, 34, across(1.015), 108 + size, outer);
  }
}
