import { cyan, disc, floor, glow, gold, line, noise, pink } from "./paint.js";

// paintBackdrop returns the picture behind the fight, which never changes.
export function paintBackdrop(width, height) {
  const canvas = new OffscreenCanvas(width, height), pen = canvas.getContext("2d"), middle = width / 2, horizon = floor - 36;
  const fade = (top, bottom, ...stops) => {
    const gradient = pen.createLinearGradient(0, top, 0, bottom);
    stops.forEach((stop, i) => gradient.addColorStop(i / (stops.length - 1), stop));
    return gradient;
  };

  pen.fillStyle = fade(0, horizon, "#0b0824", "#1d0f45", "#5a1a66");
  pen.fillRect(0, 0, width, height);
  for (let i = 1; i < 140; i++) disc(pen, "#ffffff90", noise(i) * width, noise(i + 0.3) * 280, 0.3 + noise(i + 0.6));

  glow(pen, "#a02a80", middle, 250, 300);
  pen.save();
  pen.beginPath();
  pen.rect(0, 0, width, 215);
  for (let band = 0; band < 9; band++) pen.rect(0, 218 + band * 17, width, 14 - band);
  pen.clip();
  disc(pen, fade(120, 360, gold, "#ff6b6b", "#b0248f"), middle, 245, 125);
  pen.restore();

  for (const [colour, tallest, seed] of [["#2a1252", 190, 1], ["#130b2e", 125, 2]]) {
    for (let x = -10, wide; x < width; x += wide + 3) {
      wide = 34 + noise(x + seed) * 44;
      const tall = tallest * (0.45 + noise(x * seed + 7) * 0.55) * (0.6 + Math.abs(x - middle) / width * 1.2);
      pen.fillStyle = colour;
      pen.fillRect(x, horizon - tall, wide, tall);
      for (let i = 0; i < tall / 14; i++) {
        pen.fillStyle = (i % 3 ? gold : cyan) + "48";
        pen.fillRect(x + 5 + 8 * Math.floor(noise(x + i) * (wide / 8 - 1)), horizon - tall + 8 + i * 12, 3, 5);
      }
    }
  }

  pen.fillStyle = fade(horizon, height, "#24104a", "#090616");
  pen.fillRect(0, horizon, width, height);
  for (let i = -16; i <= 16; i++) line(pen, "#8a5cff48", 1, [middle + i * 40, horizon], [middle + i * 130, height]);
  for (let y = 5; y < height - horizon; y *= 1.65) line(pen, "#8a5cff48", 1, [0, horizon + y], [width, horizon + y]);
  line(pen, pink + "a0", 2, [0, horizon], [width, horizon]);
  return canvas;
}
