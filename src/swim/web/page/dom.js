export const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

/** A live region repeats itself whenever its text is set. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export const spoken = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
