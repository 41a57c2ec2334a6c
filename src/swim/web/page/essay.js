import { counted, element, spoken } from "./dom.js";

const ERROR_NAMES = { casing: "capital letter", run_on: "run-on sentence" };
const errorName = (kind) => ERROR_NAMES[kind] ?? kind.replaceAll("_", " ");
const unseen = (text) => element("span", { className: "unseen" }, text);
const wordCount = (essay) => counted(essay.text.split(/\s+/).filter(Boolean).length, "word");

/** Spans count code points, and a string's indices would count an emoji twice. */
export function markedText({ text, errors = [] }) {
  const characters = Array.from(text);
  const between = (start, end) => characters.slice(start, end).join("");
  const marked = element("p", { className: "text", dir: "auto" });
  let done = 0;
  for (const { kind, start, end, correction } of errors) {
    const wordBefore = /^[.!?,]/.test(correction) ? between(done, start).split(/\s/).at(-1) : ""; // a lone full stop is missed
    const right = wordBefore + correction.trim() || "delete";
    const fix = element("ins", {}, unseen(` (${errorName(kind)}, correction: `), right, unseen(") "));
    const mark = element("mark", { className: kind, title: spoken(errorName(kind)) }, between(start, end));
    marked.append(between(done, start), mark, fix);
    done = end;
  }
  marked.append(between(done));
  return marked;
}

function errorCounts({ errors = [] }) {
  const counts = new Map();
  for (const { kind } of errors) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const items = [...counts].map(([kind, count]) =>
    element("li", {}, element("span", { className: kind }, spoken(errorName(kind))), ` ${count}`),
  );
  const shown = items.length ? items : [element("li", {}, "No errors were put in.")];
  return element("ul", { className: "errors", ariaLabel: "Errors that were put in" }, ...shown);
}

function levelRow(trait, essay) {
  const [low, high] = [trait.levels[0].level, trait.levels.at(-1).level];
  const [asked, measured] = [essay.target[trait.name], essay.measured?.[trait.name]];
  const dot = (className, level) => {
    if (level === undefined) return null;
    const made = element("i", { className });
    made.style.left = `${(100 * (level - low)) / (high - low)}%`;
    return made;
  };
  const track = element("span", { className: "track", ariaHidden: "true" }, dot("asked", asked), dot("measured", measured));
  const scale = element("span", { className: "scale" }, element("span", {}, low), unseen(" to "), track, element("span", {}, high));
  const cells = [asked, measured ?? "none", scale].map((content) => element("td", {}, content));
  return element("tr", {}, element("th", { scope: "row" }, spoken(trait.name)), ...cells);
}

function levelsTable(task, essay) {
  const heading = (...content) => element("th", { scope: "col" }, ...content);
  const keyed = (className) => heading(element("i", { className }), spoken(className));
  const headings = element("tr", {}, heading("Trait"), keyed("asked"), keyed("measured"), heading(unseen("Scale")));
  const rows = task.traits.map((trait) => levelRow(trait, essay));
  return element("table", { ariaLabel: "Levels" }, element("thead", {}, headings), element("tbody", {}, ...rows));
}

function copyButton(essay, title) {
  const button = element("button", { type: "button", className: "quiet", ariaLive: "polite" }, "Copy");
  button.append(unseen(` the text of ${title}`));
  const label = button.firstChild;
  button.onclick = async () => {
    label.data = await navigator.clipboard.writeText(essay.text).then(() => "Copied", () => "Could not copy");
  };
  button.onblur = () => (label.data = "Copy");
  return button;
}

export function essayCard(task, essay, title) {
  const badge = element("span", { className: "badge" }, "Synthetic");
  const length = element("span", { className: "note" }, wordCount(essay));
  const flags = essay.flags?.map((flag) => spoken(flag).toLowerCase()).join(", ");
  const warning = flags ? element("p", { className: "warning" }, `The scorer took this for no answer: ${flags}.`) : null;
  return element(
    "article",
    { className: "card", ariaLabel: title },
    element("header", {}, element("h3", {}, title), badge, length, copyButton(essay, title)),
    levelsTable(task, essay),
    element("div", { className: "paper" }, warning, markedText(essay), errorCounts(essay)),
  );
}

/** One line of a class. Its essay is laid out only when it is opened. */
export function essayRow(task, essay, title) {
  const { name } = task.traits.find((trait) => trait.name === "overall") ?? task.traits[0];
  const levels = `${spoken(name)} asked ${essay.target[name]}, measured ${essay.measured?.[name] ?? "none"}`;
  const facts = element("span", { className: "note" }, `${levels} · ${wordCount(essay)}`);
  const opening = element("span", { className: "opening", ariaHidden: "true" }, essay.text.slice(0, 200));
  const row = element("details", { className: "row" }, element("summary", {}, element("b", {}, title), " ", facts, opening));
  row.addEventListener("toggle", () => row.append(essayCard(task, essay, title)), { once: true });
  return row;
}
