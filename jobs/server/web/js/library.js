// Holds the chosen repertoire of the library, and makes the edits. The server stores everything.

import * as address from "./address.js";
import { about, get, latest, send } from "./api.js";
import { engineJob } from "./engine-job.js";
import { notify } from "./notice.js";

/** Gives a place in the form that the server takes. */
const queryAt = ({ fen, play }) => ({ fen, play: `${play}` });

const fetched = latest(() => get("api/library/repertoire", { name: address.read("name") }));

/** It sends `change` when it has been read again, and then `open` if another repertoire is to be put on the board. */
class Library extends EventTarget {
  chosen = null;
  /** This is what the last edit in this page changed, for as long as its repertoire is the chosen one. */
  outcome = null;
  /** These came with the last build or import. */
  warnings = [];
  /** This says what more lines would have added to the last build. */
  outlook = null;
  deleted = null;
  growsLines = true;
  #work = Promise.resolve();

  async refresh() {
    this.chosen = await fetched();
    if (this.outcome?.name !== this.chosen?.name) this.outcome = null;
    this.dispatchEvent(new Event("change"));
  }

  /** Without a name, it takes the one that was changed last. */
  async open(name = "", warnings = [], outlook = null) {
    address.write({ name });
    Object.assign(this, { warnings, outlook });
    await this.refresh();
    address.write({ name: this.chosen?.name });
    address.flush();
    this.dispatchEvent(new Event("open"));
  }

  /** Stores an edit of the chosen repertoire and shows it. The lines below it follow once the engine has built them. */
  async edit(kind, place, fields, grows = this.growsLines) {
    const outcome = await send("POST", `api/library/${kind}`, { name: this.chosen.name, ...queryAt(place), ...fields });
    this.outcome = outcome;
    await this.refresh();
    const { name, edit, room } = outcome;
    if (room && grows) this.#queue("growth", { name, edit, ...room, ...queryAt(room.place) });
  }

  async undo(name = this.chosen.name) {
    this.outcome = { ...(await send("POST", "api/library/undo", { name })), isUndone: true };
    if (name !== this.deleted) return this.refresh();
    [this.deleted, this.outcome] = [null, null];
    return this.open(name);
  }

  async delete(name) {
    await send("POST", "api/library/delete", { name });
    this.deleted = name;
    return this.open();
  }

  async build(order) {
    return this.#receive(await engineJob.start("repertoire", order));
  }

  rebuild() {
    this.#queue("rebuild", { name: this.chosen.name });
  }

  /** Takes up a job that began before the page was loaded. */
  resume() {
    if (about.running) this.#work = engineJob.follow(about.running).then((status) => this.#receive(status));
  }

  /** The engine does one job at a time, and edits need not wait for it. */
  #queue(kind, order) {
    this.#work = this.#work
      .catch(() => {})
      .then(() => engineJob.idle())
      .then(async () => this.#receive(await engineJob.start(kind, order)))
      .catch((error) => notify(error.message));
  }

  async #receive({ id, kind, state, warnings }) {
    if (state === "cancelled" && kind !== "analysis") notify("Cancelled. The positions searched so far are kept.");
    if (state !== "done" || kind === "analysis") return;
    if (kind === "repertoire") {
      const { caveats, outlook } = await get(`api/jobs/${id}/graph`);
      return this.open("", [...caveats, ...warnings], outlook);
    }
    const outcome = await get(`api/jobs/${id}/changes`);
    // The figures from before an edit stay beside those that its new lines give.
    if (kind === "rebuild" || !this.outcome?.edit) this.outcome = outcome;
    return this.refresh();
  }
}

export const library = new Library();
