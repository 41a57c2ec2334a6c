import { element, spoken } from "./dom.js";

const HINT = "Move any slider. Those that you leave alone follow it, as they do in real students.";

/** A slider for each trait. `given` holds the levels that the user set; the server completes the rest. */
export class Profile {
  given = {};
  #traits = [];
  #sliders = new Map();
  #legend = element("legend", {});
  #rows = element("div", { className: "sliders" });
  #hint = element("p", { className: "note hint" }, HINT);
  #reset = element("button", { type: "button", className: "quiet" }, "Reset");

  constructor(name, onChange) {
    this.name = name;
    this.onChange = onChange;
    this.root = element("fieldset", { className: "profile" }, this.#legend, this.#rows, this.#hint, this.#reset);
    this.#reset.onclick = () => {
      this.clear();
      onChange();
    };
  }

  set title(title) {
    this.#legend.textContent = title;
    this.#reset.ariaLabel = `Reset ${title}`;
  }

  clear() {
    this.given = {};
    this.#hint.textContent = HINT;
  }

  /** The sliders stay while the traits do, so that one keeps the focus. */
  show(traits, levels) {
    const names = (list) => list.map((trait) => trait.name).join();
    if (names(traits) !== names(this.#traits)) {
      this.#sliders.clear();
      this.#rows.replaceChildren(...traits.flatMap((_, place) => this.#row(traits[place].name, place)));
    }
    this.#traits = traits;
    for (const trait of traits) this.#set(trait, this.given[trait.name] ?? levels[trait.name]);
  }

  #row(name, place) {
    const slider = element("input", { type: "range", id: `${this.name}-${place}` });
    const shown = element("span", { className: "level", ariaHidden: "true" });
    this.#sliders.set(name, { slider, shown });
    slider.oninput = () => {
      this.given[name] = slider.valueAsNumber;
      this.#hint.textContent = `${spoken(name)} ${this.#set(this.#traits[place], slider.valueAsNumber)}`;
      this.onChange();
    };
    return [element("label", { htmlFor: slider.id }, spoken(name)), slider, shown];
  }

  #set(trait, level) {
    const { slider, shown } = this.#sliders.get(trait.name);
    const [min, max] = [trait.levels[0].level, trait.levels.at(-1).level];
    Object.assign(slider, { min, max, step: Number((trait.levels[1].level - min).toFixed(6)), value: level });
    const { name, descriptor } = trait.levels.find((known) => known.level === level) ?? {};
    const wording = [`${level} of ${max}`, name, descriptor].filter(Boolean).join(": ");
    slider.ariaValueText = wording;
    slider.classList.toggle("follows", !Object.hasOwn(this.given, trait.name));
    shown.replaceChildren(element("b", {}, level), ` / ${max}`);
    return wording;
  }
}
