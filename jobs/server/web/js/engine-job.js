// Follows the engine's job, which goes on whichever view is shown.

import { about, get, send } from "./api.js";
import { h } from "./dom.js";
import { notify } from "./notice.js";
import { count } from "./text.js";
import { button } from "./widgets.js";

const POLL_MS = 300;

class EngineJob extends EventTarget {
  /** This is the status of the running job, or null. */
  status = null;

  /** Resolves to the job's last status. */
  async start(kind, order) {
    return this.follow(await send("POST", `api/jobs/${kind}`, order));
  }

  /** Resolves once no job is running. */
  async idle() {
    while (this.status) await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
  }

  async follow(status) {
    try {
      while (status.state === "running") {
        this.#report(status);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        status = await get(`api/jobs/${status.id}`);
      }
    } finally {
      this.#report(null);
    }
    if (status.error) notify(status.error);
    return status;
  }

  #report(status) {
    this.status = status;
    this.dispatchEvent(new Event("change"));
  }
}

export const engineJob = new EngineJob();

export const hasEngine = about.nodes !== null;

/** Makes a progress bar with a Cancel button, which shows while a job of a wanted kind runs. */
export function progress(signal, isWanted = () => true) {
  const [bar, text] = [h("progress", { "aria-label": "The engine's work" }), h("span", { class: "dim" })];
  const cancel = button("Cancel", () => send("DELETE", `api/jobs/${engineJob.status.id}`));
  const box = h("div", { class: "progress" }, h("div", {}, text, bar), cancel);
  function draw() {
    box.hidden = !(engineJob.status && isWanted(engineJob.status.kind));
    if (box.hidden) return;
    const { stage, done, total, searched } = engineJob.status;
    if (total && done) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    text.textContent = `${stage}${total ? `: ${done} of ${total}` : ""} · ${count(searched, "position")} searched`;
  }
  engineJob.addEventListener("change", draw, { signal });
  draw();
  return box;
}
