import { disc, glow, line, place, unit, white } from "./paint.js";

// A pose is x and y, for a fighter who faces right, of: head, neck, hip; elbow and
// hand, front then back; knee and foot, front then back.
const poses = {
  stand: [.4, 7.2, .2, 6, -.1, 3.5, 1.2, 4.8, 2, 5.9, -.6, 4.7, .9, 5, 1, 2, 1.2, 0, -.6, 1.8, -1.5, 0],
  crouch: [1, 3.6, .5, 2.7, -.8, 1.2, 1.4, 1.9, 2.1, 2.7, .2, 1.7, 1.2, 2, 1.1, 1.5, 1, 0, -.2, .4, -1.8, 0],
  jump: [.5, 7, .3, 5.8, -.2, 3.4, 1.5, 5.4, 2.1, 6.6, -1.1, 5.3, -1.9, 6.1, 1.5, 3.3, .7, 1.6, .5, 2, -1.1, 1.2],
  block: [-.2, 6.9, -.2, 5.8, -.4, 3.3, 1.2, 5.2, 1.2, 6.9, .7, 4.7, 1.5, 6, .9, 1.9, 1.2, 0, -1, 1.7, -1.9, 0],
  reel: [-1.9, 6.7, -1.2, 5.7, .1, 3.5, .3, 5.9, 1.5, 6.6, -1.9, 4.4, -2.9, 4.1, 1.2, 2.2, 1.9, .5, -.1, 1.8, -1.1, 0],
  fall: [-3.7, .9, -2.6, .6, 0, .5, -1.7, 1.4, -.6, 1.1, -3, .3, -4.6, .2, 1.5, 1.6, 2.8, .1, 1.7, .4, 3.5, .2],
  jab: [1.2, 7.1, .9, 6, .1, 3.4, 2.9, 6, 4.9, 6.1, -.3, 4.9, .9, 5.1, 1.5, 2, 1.6, 0, -.9, 1.8, -2.1, 0],
  sweep: [-.7, 3.6, -.3, 2.6, 1.4, 1, 1, 2.7, 2, 3.2, -1.1, 1.4, -1.3, 0, 4.1, .8, 6.8, .5, .3, 1.1, .5, 0],
  kick: [-1.3, 6.4, -.7, 5.4, .6, 3.2, .8, 5.3, 1.7, 5.9, -2, 4.8, -3, 5.3, 2.7, 1.9, 4.8, .6, 1.2, 1.8, -.6, 1.6],
  grab: [1.6, 6.8, 1.1, 5.8, 0, 3.4, 2.6, 6, 3.9, 6.5, 2.4, 4.8, 3.9, 4.6, 1.6, 2, 1.7, 0, -1, 1.7, -2.2, 0],
  cast: [1, 6.6, .7, 5.5, -.3, 3.1, 2.1, 5.4, 3.4, 5.5, 1.9, 4.6, 3.3, 4.6, 1.5, 2, 1.7, 0, -1.3, 1.5, -2.6, 0],
};
poses.brace = poses.block.map((n, i) => i < 14 && i % 2 === 0 ? n - .5 : n);
poses.walk = poses.stand;

// The pose from which an attack starts, and to which it returns.
const windUps = { jab: "stand", grab: "stand", cast: "stand", sweep: "crouch", kick: "jump" };

function poseOf({ Action, Extended, X, Facing }, frame) {
  const windUp = !Extended && poses[windUps[Action]];
  const pose = poses[Action].map((n, i) => windUp ? windUp[i] + (n - windUp[i]) * .3 : n);
  if (Action === "stand") for (let i = 1; i < 14; i += 2) pose[i] += Math.sin(frame / 9) * .12;
  if (Action === "walk") {
    const stride = Math.sin(X * Facing * .8), lift = Math.cos(X * Facing * .8) * .6;
    pose.splice(14, 8, .5 + stride, 1.9, stride * 1.6, Math.max(lift, 0), .5 - stride, 1.9, -stride * 1.6, Math.max(-lift, 0));
  }
  return pose;
}

// Figure draws one fighter. Its limbs ease towards their pose, which also softens a rollback's jump.
export class Figure {
  #pose = poses.stand;

  constructor(colour) { this.colour = colour; }

  track(fighter, frame) {
    const ease = fighter.Extended ? .85 : .4;
    this.#pose = poseOf(fighter, frame).map((n, i) => this.#pose[i] + (n - this.#pose[i]) * ease);
  }

  draw(pen, fighter, frame) {
    const { colour } = this, [x, y] = place(fighter);
    const [head, neck, hip, elbow, hand, backElbow, backHand, knee, foot, backKnee, backFoot] =
      Array.from({ length: 11 }, (_, i) => [x + this.#pose[2 * i] * unit * fighter.Facing, y - this.#pose[2 * i + 1] * unit]);

    pen.save();
    pen.translate(...place({ X: fighter.X, Y: -.3 }));
    pen.scale(1, .18);
    glow(pen, colour, 0, 0, 80);
    pen.restore();

    const back = [[neck, backElbow, backHand], [hip, backKnee, backFoot]], front = [[neck, elbow, hand], [hip, knee, foot]];
    const skin = fighter.Action === "reel" && frame % 8 < 4 ? white : colour;
    for (const limb of [...back, ...front, [neck, hip]]) line(pen, "#0a0818", limb.length > 2 ? 16 : 23, ...limb);
    disc(pen, "#0a0818", ...head, 17);
    for (const limb of back) line(pen, skin + "b0", 10, ...limb);
    line(pen, skin, 17, neck, hip);
    for (const limb of front) line(pen, skin, 11, ...limb);
    const scarf = [0, 1, 2, 3, 4].map(i => [head[0] - fighter.Facing * (10 + i * 8), head[1] - 4 + i * (1.5 + Math.sin(frame / 5 - i) * 1.6)]);
    line(pen, white + "d0", 3, ...scarf);
    disc(pen, skin, ...head, 14);
    line(pen, "#0a0818", 5, [head[0] + fighter.Facing * 2, head[1] - 2], [head[0] + fighter.Facing * 11, head[1] - 2]);
    for (const fist of [backHand, hand]) disc(pen, white, ...fist, 7);
    if (fighter.Extended) glow(pen, colour, ...(["sweep", "kick"].includes(fighter.Action) ? foot : hand), 38);

    if (fighter.Action === "block" || fighter.Action === "brace") {
      const shield = [-3, -2, -1, 0, 1, 2, 3].map(i => [x + fighter.Facing * (50 - i * i * 2.4), y - 68 + i * 22]);
      line(pen, colour + "50", 12, ...shield);
      line(pen, white, 2, ...shield);
    }
    if (fighter.Fireball) this.#drawFireball(pen, fighter, frame);
  }

  #drawFireball(pen, { Fireball, Heading }, frame) {
    const [x, y] = place(Fireball);
    for (let i = 7; i > 0; i--) disc(pen, this.colour + "48", x - Heading * i * 10, y + Math.sin(frame / 2 - i) * i * .7, 17 - i * 2);
    glow(pen, this.colour, x, y, 56);
    disc(pen, white, x, y, 11);
  }
}
