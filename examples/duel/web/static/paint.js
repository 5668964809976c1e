// Colours and strokes that the drawing modules share.
export const cyan = "#35e6ff", pink = "#ff4fb8", gold = "#ffd166", white = "#ffffff";
export const colours = [cyan, pink];

// place turns the game's units, in which Y points up from the floor, into pixels.
export const unit = 16, floor = 440;
export const place = ({ X, Y }) => [600 + X * unit, floor - Y * unit];

// noise is a fixed number from 0 to 1 for each n.
export const noise = n => Math.abs(Math.sin(n * 12.9898) * 43758.5453) % 1;

export function line(pen, colour, width, ...points) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

export function disc(pen, fill, x, y, radius) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function glow(pen, colour, x, y, radius) {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, colour + "b0");
  light.addColorStop(1, colour + "00");
  disc(pen, light, x, y, radius);
}

export function label(pen, text, colour, size, x, y, textAlign = "center") {
  Object.assign(pen, {
    font: `italic 900 ${size}px system-ui, sans-serif`, textAlign,
    fillStyle: colour, strokeStyle: "#0a0818", lineWidth: size / 6, lineJoin: "round",
  });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}
