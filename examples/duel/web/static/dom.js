export const element = id => document.getElementById(id);

// What comes from the link, the server or a peer is only ever set as text. The same
// text is not set twice, since a screen reader would say it again.
export function write(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = text;
}

// create makes an element. A child that is a string becomes text.
export function create(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
