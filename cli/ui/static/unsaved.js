// Sends what is typed into a form to `cli.ui.unsaved`, and puts it back. Each tab keeps its own.
const unsavedAt = `${document.body.dataset.home}unsaved`;
const OF_THIS_PAGE = ["key", "once", "came_from", "form_name", "tab_id", "drawn", "back"];
const field = (form, name) => form.querySelector(`[name="${name}"]`);
const hidden = (name, value) => Object.assign(document.createElement("input"), { type: "hidden", name, value });

// A copied tab starts with the original's storage, in which the original is still marked as open.
const openMark = `${unsavedAt} open`;
if (!sessionStorage.getItem(unsavedAt) || sessionStorage.getItem(openMark)) sessionStorage.setItem(unsavedAt, crypto.randomUUID());
const tab = sessionStorage.getItem(unsavedAt);
addEventListener("pageshow", () => sessionStorage.setItem(openMark, "yes"));
addEventListener("pagehide", () => sessionStorage.removeItem(openMark));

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

const controlsOf = (form) => [...form.querySelectorAll(":is(input, select, textarea)[name]")].filter(({ name }) => !OF_THIS_PAGE.includes(name));

// The names whose values differ between two snapshots.
function differences(one, other) {
  const [first, second] = [new URLSearchParams(one), new URLSearchParams(other)];
  const differs = (name) => JSON.stringify(first.getAll(name)) !== JSON.stringify(second.getAll(name));
  return new Set([...first.keys(), ...second.keys()].filter(differs));
}

function fill(controls, fields) {
  const values = new URLSearchParams(fields);
  for (const control of controls) {
    const { name, type } = control;
    if (type === "checkbox" || type === "radio") control.checked = values.getAll(name).includes(control.value);
    else if (values.has(name)) control.value = values.get(name);
  }
}

// The hidden fields name the versions that a form shows, so they come back only together with all the others.
function fillWhole(form, fields) {
  for (const control of controlsOf(form)) if (control.type === "hidden") control.remove();
  const visible = controlsOf(form);
  fill(visible, fields);
  for (const [name, value] of new URLSearchParams(fields)) {
    if (!visible.some((control) => control.name === name)) form.append(hidden(name, value));
  }
}

function labelOf(control) {
  const label = control.type === "radio" ? null : control.labels[0];
  return (label?.querySelector("span") ?? label)?.textContent.split(/[:,]/)[0].trim();
}

function say(form, id) {
  form.querySelector(".note[data-from-script]")?.remove();
  const note = document.getElementById(id).content.firstElementChild.cloneNode(true);
  form.prepend(note);
  form.closest("details")?.setAttribute("open", "");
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
      this.offered?.remove();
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
    const own = every.find((each) => each.tab === tab);
    if (this.isAnswer && own) this.untouched = own.untouched;
    if (this.isTouched) return;
    if (this.isAnswer) return own?.once.startsWith(this.drawnAs) && this.restore(own);
    if (own) return this.restore(own);
    const other = "ownTab" in this.form.dataset ? null : every[0];
    if (other?.is_from_earlier_run) this.takeOver(other);
    else if (other) this.offer(other);
  }

  offer(kept) {
    const note = (this.offered = say(this.form, "offered"));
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
    const changed = differences(kept.untouched, kept.fields);
    const typed = controlsOf(this.form).filter(({ name, type }) => type !== "hidden" && changed.has(name));
    const changedSince = differences(kept.untouched, snapshot(this.form));
    // The person's changes go onto the page as it is now, unless one of the same fields has changed there too.
    const isOvertaken = typed.some(({ name }) => changedSince.has(name));
    if (isOvertaken || !kept.untouched) {
      fillWhole(this.form, kept.fields);
      this.untouched = kept.untouched;
    } else {
      fill(typed, kept.fields);
    }
    for (const control of typed) control.closest("details")?.setAttribute("open", "");
    this.form.dispatchEvent(new Event("restored"));

    const note = say(this.form, "restored");
    const labels = [...new Set(typed.map(labelOf).filter(Boolean))];
    if (labels.length && kept.untouched) note.querySelector("[data-labels]").textContent = `: ${labels.join(", ")}`;
    note.querySelector("[data-changed]").hidden = !isOvertaken || this.isAnswer;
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
