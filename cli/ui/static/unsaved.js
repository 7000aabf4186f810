// Sends what is typed into a form to `cli.ui.unsaved`, and puts it back. Each tab keeps its own.
const unsavedAt = `${document.body.dataset.home}unsaved`;
const OF_THIS_PAGE = ["key", "once", "came_from", "form_name", "tab_id", "drawn", "back"];
const field = (form, name) => form.querySelector(`[name="${name}"]`);
const hidden = (name, value) => Object.assign(document.createElement("input"), { type: "hidden", name, value });
if (!sessionStorage.getItem(unsavedAt)) sessionStorage.setItem(unsavedAt, crypto.randomUUID());
const tab = sessionStorage.getItem(unsavedAt);

// Resolves to whether this `ox ui` still answers.
function tell(values) {
  const body = new URLSearchParams(values);
  return fetch(unsavedAt, { method: "POST", body }).then((answer) => answer.status !== 403, () => false);
}

function snapshot(form) {
  const fields = new URLSearchParams(new FormData(form));
  for (const name of OF_THIS_PAGE) fields.delete(name);
  return fields.toString();
}

// Only what the person changed comes back, and the hidden fields, which name the versions that it was typed over.
// Returns the labels of the changed ones.
function restore(form, kept) {
  const typed = new URLSearchParams(kept.fields);
  const before = new URLSearchParams(kept.untouched);
  const wasChanged = (name) => !kept.untouched || `${typed.getAll(name)}` !== `${before.getAll(name)}`;
  const visible = new Set();
  const labels = new Set();
  for (const control of form.querySelectorAll("input[name], select[name], textarea[name]")) {
    const { name, type } = control;
    if (OF_THIS_PAGE.includes(name)) continue;
    if (type === "hidden") {
      control.remove();
      continue;
    }
    visible.add(name);
    if (!wasChanged(name)) continue;
    const shown = snapshot(form);
    if (type === "checkbox" || type === "radio") control.checked = typed.getAll(name).includes(control.value);
    else if (typed.has(name)) control.value = typed.get(name);
    if (snapshot(form) === shown) continue;
    const label = control.labels[0];
    if (label && type !== "radio") labels.add((label.querySelector("span") ?? label).textContent.split(/[:,]/)[0].trim());
    control.closest("details")?.setAttribute("open", "");
  }
  for (const [name, value] of typed) {
    if (!visible.has(name) && name !== "ids") form.append(hidden(name, value)); // a ticked row may have left the page
  }
  form.dispatchEvent(new Event("restored"));
  return [...labels];
}

function say(form, id) {
  form.querySelector(".note[data-from-script]")?.remove();
  const note = document.getElementById(id).content.firstElementChild.cloneNode(true);
  form.prepend(note);
  return note;
}

class Keeper {
  constructor(form) {
    this.form = form;
    this.name = field(form, "form_name").value;
    this.drawnAs = field(form, "once").value;
    this.isAnswer = "answered" in form.dataset; // it already holds what was typed before a refusal or a preview
    this.untouched = this.isAnswer ? "" : snapshot(form);
    this.sent = Promise.resolve(true);
    form.append(hidden("tab_id", tab));
    form.addEventListener("input", () => {
      this.isTouched = true;
      clearTimeout(this.timer);
      this.timer = setTimeout(async () => (await this.send()) || say(form, "stopped"), 200);
    });
    addEventListener("pagehide", () => this.timer && navigator.sendBeacon(unsavedAt, new URLSearchParams(this.values())));
    form.querySelector("[data-cancel]")?.addEventListener("click", (event) => this.cancel(event));
  }

  // With no `fields`, the server forgets the text.
  values(changes) {
    const [key, of] = ["key", "once"].map((name) => field(this.form, name).value);
    const typed = snapshot(this.form);
    const fields = typed === this.untouched ? "" : typed;
    return { key, of, form: this.name, tab_id: tab, fields, untouched: this.untouched, ...changes };
  }

  send(changes) {
    clearTimeout(this.timer);
    this.timer = null;
    const values = this.values(changes);
    this.sent = this.sent.then(() => tell(values));
    return this.sent;
  }

  flush() {
    return this.isTouched ? this.send() : this.sent.then(() => tell({ key: field(this.form, "key").value }));
  }

  async cancel(event) {
    event.preventDefault();
    if (snapshot(this.form) !== this.untouched && !confirm("Discard what you changed?")) return;
    await this.send({ fields: "" });
    location.assign(event.target.href);
  }

  // `every` text that is kept for this form, the newest first.
  takeBack(every) {
    if (this.isTouched) return;
    const own = every.find((each) => each.tab === tab);
    if (this.isAnswer) return own?.once.startsWith(this.drawnAs) && this.restore(own);
    if (own) return this.restore(own);
    const other = "ownTab" in this.form.dataset ? null : every[0];
    if (other?.is_from_earlier_run) this.takeOver(other);
    else if (other) this.offer(other);
  }

  offer(kept) {
    const note = say(this.form, "offered");
    const [bring, discard] = note.querySelectorAll("button");
    bring.onclick = () => this.takeOver(kept);
    discard.onclick = () => this.send({ tab_id: kept.tab, fields: "" }).then(() => note.remove());
  }

  async takeOver(kept) {
    this.restore(kept);
    await this.send();
    this.send({ tab_id: kept.tab, fields: "" });
  }

  restore(kept) {
    if (kept.fields === snapshot(this.form)) return;
    const hasChanged = kept.untouched && kept.untouched !== this.untouched;
    const labels = restore(this.form, kept);
    const note = say(this.form, "restored");
    if (labels.length) note.querySelector("[data-labels]").textContent = `: ${labels.join(", ")}`;
    note.querySelector("[data-changed]").hidden = !hasChanged;
    note.querySelector("button").onclick = async () => {
      await this.send({ fields: "" });
      const address = new URL(location);
      address.searchParams.delete("answered");
      location.replace(address);
    };
  }
}

const keepers = new Map([...document.querySelectorAll("form:has([name=form_name])")].map((form) => [form, new Keeper(form)]));
if (keepers.size) {
  fetch(unsavedAt).then((answer) => answer.json()).then((every) => {
    const of = (name) => every.filter((each) => each.form === name);
    for (const keeper of keepers.values()) keeper.takeBack(of(keeper.name));
    for (const hint of document.querySelectorAll("[data-if-unsaved]")) hint.hidden = !of(hint.dataset.ifUnsaved).length;
  }, () => {});
}
