import { paintBackdrop } from "./backdrop.js";
import { Effects } from "./effects.js";
import { Figure } from "./fighter.js";
import { colours, disc, glow, gold, label, line, place, white } from "./paint.js";

const names = ["CYAN", "PINK"];

function banner({ Paused, Deserted, Phase, Round, Winner }, stage) {
  if (stage === "failed") return "DISCONNECTED";
  if (Phase === "over") return Winner < 0 ? "DRAW" : `${names[Winner]} WINS THE MATCH`;
  if (stage === "ended") return "MATCH ENDED";
  if (Paused) return "PAUSED";
  if (Deserted) return "A PLAYER HAS LEFT";
  if (Phase === "ready") return stage === "playing" ? `ROUND ${Round}` : "WARM-UP";
  if (Phase === "result") return Winner < 0 ? "DRAW" : `${names[Winner]} TAKES THE ROUND`;
  return "";
}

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

  draw(scene, stage) {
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
    if (scene.Phase === "fighting") label(pen, scene.Seconds, white, 44, 598, 58);
    label(pen, banner(scene, stage), white, 60, 600, 200);
  }

  #drawScore({ Fighters, Local }, p) {
    const pen = this.#pen, side = p ? 1 : -1, across = share => 600 + side * (70 + 490 * share);
    const bar = (colour, width, share) => share > 0 && line(pen, colour, width, [across(0), 42], [across(share), 42]);
    bar("#ffffff20", 24, 1);
    bar(gold, 16, this.#recentHealth[p]);
    bar(colours[p], 16, Fighters[p].Health);
    const outer = p ? "right" : "left";
    label(pen, names[p] + (Local?.[0] === p ? " · YOU" : ""), colours[p], 20, across(1.015), 82, outer);
    for (const win of [0, 1]) disc(pen, Fighters[p].Wins > win ? gold : "#ffffff30", across(win * .045), 74, 7);
    const { Combo } = Fighters[1 - p];
    if (Combo > 1) label(pen, `${Combo} HITS`, gold, 34, across(1.015), 128, outer);
  }
}
