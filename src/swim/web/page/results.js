import { call, fetched } from "./api.js";
import { byId, counted, element, setText } from "./dom.js";
import { essayCard, essayRow } from "./essay.js";

const GLANCE_MILLISECONDS = 150;
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const [essays, progress, cancel, heading] = ["essays", "progress", "cancel", "results-heading"].map(byId);

let cancelled = false;
let shownJob = null;
export let busy = false;

/** Only `status` is read aloud, so what changes often goes in `count`. */
function report(status, count = "") {
  setText(byId("status"), status);
  setText(byId("count"), count);
}

function showProgress({ state, ahead, step, total }, started) {
  const seconds = `${Math.floor((performance.now() - started) / 1000)} s`;
  const counting = step?.done > 0 && total > 2;
  if (counting) Object.assign(progress, { max: step.total, value: step.done });
  else progress.removeAttribute("value");
  if (state === "waiting" && ahead) report("Waiting for a turn.", `${counted(ahead, "request")} ahead · ${seconds}`);
  else report(`${step?.label ?? "Starting"}…`, counting ? `${step.done} of ${step.total} drafts · ${seconds}` : seconds);
}

function ending({ state, written, total }, seed) {
  const which = written === total ? counted(total, "synthetic essay") : `${written} of ${counted(total, "essay")}`;
  return `${state === "cancelled" ? "Cancelled. " : ""}Wrote ${which}.${written ? ` Seed ${seed}.` : ""}`;
}

function laidOut(mode, task, essay) {
  const number = Number(essay.id.split("-").at(-1));
  if (mode === "class") return essayRow(task, essay, `Student ${number}`);
  return essayCard(task, essay, mode === "two" ? `Student ${"AB"[number - 1]}` : "The essay");
}

async function follow(id, mode) {
  const started = performance.now();
  const task = await call(`jobs/${id}/task`);
  let seed;
  shownJob = id;
  heading.textContent = task.title || task.prompt;
  essays.replaceChildren();
  essays.className = mode;
  byId("empty").hidden = true;
  for (;;) {
    if (cancelled) await call(`jobs/${id}/cancel`, {});
    const job = await call(`jobs/${id}?after=${essays.children.length}`);
    essays.append(...job.essays.map((essay) => laidOut(mode, task, essay)));
    seed ??= job.essays[0]?.seed;
    byId("downloads").hidden = byId("key").hidden = !job.written;
    if (!["waiting", "running"].includes(job.state)) {
      byId("problem").textContent = job.error ?? "";
      return report(ending(job, seed));
    }
    showProgress(job, started);
    await pause(GLANCE_MILLISECONDS * (job.ahead || mode === "class" ? 4 : 1)); // asking takes time from the writer
  }
}

/** The job, once the server has room for it; nothing if the user gives up first. */
async function admitted(order) {
  while (!cancelled) {
    try {
      return await call("jobs", order);
    } catch (refusal) {
      if (!refusal.retrySeconds) throw refusal;
      const retryAt = Date.now() + 1000 * refusal.retrySeconds;
      while (!cancelled && Date.now() < retryAt) {
        report("The server is busy.", `Trying again in ${Math.ceil((retryAt - Date.now()) / 1000)} s`);
        await pause(GLANCE_MILLISECONDS);
      }
    }
  }
  return null;
}

function setBusy(now) {
  if (!now && document.activeElement === cancel) heading.focus();
  busy = now;
  cancel.hidden = progress.hidden = !now;
  byId("write").ariaDisabled = String(now); // a disabled button would lose the focus
}

async function whileBusy(work) {
  cancelled = false;
  byId("problem").textContent = "";
  progress.removeAttribute("value");
  report("Starting…");
  setBusy(true);
  try {
    await work();
  } catch (error) {
    report("");
    byId("problem").textContent = error.message;
  }
  setBusy(false);
}

export const write = (order, mode) =>
  whileBusy(async () => {
    heading.scrollIntoView({ block: "nearest" });
    const job = await admitted(order);
    if (!job) return report("Cancelled.");
    history.replaceState(null, "", `#${mode}/${job.id}`);
    await follow(job.id, mode);
  });

/** The address names the last job, so a reload loses nothing. */
export function resume() {
  const [, mode, id] = location.hash.match(/^#(one|two|class)\/([\w-]+)$/) ?? [];
  if (id) whileBusy(() => follow(id, mode));
}

async function download(format) {
  try {
    const href = URL.createObjectURL(await (await fetched(`jobs/${shownJob}/essays.${format}`)).blob());
    element("a", { href, download: `synthetic-essays.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    byId("problem").textContent = error.message;
  }
}

cancel.onclick = () => (cancelled = true);
for (const button of byId("downloads").querySelectorAll("button")) button.onclick = () => download(button.value);
