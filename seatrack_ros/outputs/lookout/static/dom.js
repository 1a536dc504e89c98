// Text from the boat is only ever set as text: anyone may broadcast a ship's name.

export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Keep a child for each item. They are reused, so that a tap is not lost to a redraw. */
export function fill(parent, items, create, update) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  items.forEach((item, index) => update(parent.children[index] ?? parent.appendChild(create()), item));
}
