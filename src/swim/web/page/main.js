import { call } from "./api.js";
import { byId, setText } from "./dom.js";
import { Profile } from "./profile.js";
import * as results from "./results.js";

const ACTIONS = { one: "Write the essay", two: "Write both essays", class: "Write the class" };
const form = byId("order");
const profiles = ["a", "b"].map((name) => new Profile(name, complete));
const mode = () => form.elements.mode.value;
const number = (id) => (byId(id).value ? byId(id).valueAsNumber : undefined);
const complain = (message) => setText(byId("order-problem"), message);
let tasks = [];
let completing = false;
let stale = false;

function chosenTask() {
  if (byId("task").value) return { task: byId("task").value };
  const prompt = byId("prompt").value.trim() || byId("prompt").placeholder; // so that the sliders show at once
  return { prompt, passage: byId("passage").value.trim() || undefined, grade: number("grade"), words: number("words") };
}

/** Moves the sliders that follow. One round at a time, however fast a slider is dragged. */
async function complete() {
  stale = true;
  if (completing) return;
  completing = true;
  while (stale) {
    stale = false;
    try {
      for (const sliders of profiles) {
        const { task, profile } = await call("profile", { ...chosenTask(), profile: sliders.given });
        if (!stale) sliders.show(task.traits, profile);
      }
      complain("");
    } catch (error) {
      complain(error.message);
    }
  }
  completing = byId("profiles").inert = false;
}

function offer(id, offered) {
  byId(id).hidden = byId(id).disabled = !offered;
}

function showTask() {
  const task = tasks.find(({ id }) => id === byId("task").value);
  offer("own", !task);
  byId("listed").hidden = !task;
  byId("listed-prompt").textContent = task?.prompt;
  byId("listed-passage").textContent = task?.passage;
  byId("reading").hidden = !task?.passage;
  byId("profiles").inert = true; // until the new task's traits are there
  for (const profile of profiles) profile.clear();
  complete();
}

function showMode() {
  offer("class", mode() === "class");
  profiles[0].root.hidden = mode() === "class";
  profiles[1].root.hidden = mode() !== "two";
  profiles[0].title = mode() === "two" ? "Student A" : "Levels";
  profiles[1].title = "Student B";
  byId("write").textContent = ACTIONS[mode()];
}

function submit(event) {
  event.preventDefault();
  if (results.busy) return;
  if (!byId("task").value && !byId("prompt").value.trim()) return complain("The prompt is empty. Type or paste one.");
  const [a, b] = profiles.map(({ given }) => ({ ...given }));
  const students = { one: { profile: a }, two: { profile: [a, b] }, class: { class_size: number("size") } };
  results.write({ ...chosenTask(), ...students[mode()], seed: number("seed") }, mode());
}

async function start() {
  const [{ writer, hosted, limits }, offered] = await Promise.all([call("about"), call("tasks")]);
  tasks = offered;
  const label = ({ id, title, grade }) => (title || id) + (grade ? ` (grade ${grade})` : "");
  byId("task").append(...tasks.map((task) => new Option(label(task), task.id)), new Option("Your own task…", ""));
  byId("size").max = limits.essays_a_job;
  byId("size-note").append(` Up to ${limits.essays_a_job}.`);
  const privacy = hosted ? "Your task is sent to its server." : "Nothing that you type leaves this computer.";
  byId("about").textContent = `Writer: ${writer}. ${privacy}`;
  showTask();
  results.resume();
}

byId("profiles").append(...profiles.map(({ root }) => root));
byId("task").onchange = showTask;
byId("own").onchange = complete;
byId("seed").oninvalid = () => (byId("repeat").open = true);
for (const choice of form.elements.mode) choice.onchange = showMode;
form.onsubmit = submit;
showMode();
start().catch((error) => complain(error.message));
