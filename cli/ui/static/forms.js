// Around every posted form: a question first where it asks for one, and typed text that is kept until it is saved.
// Every form works without this.
const unsavedAt = `${document.body.dataset.home}unsaved`;
const OF_THIS_PAGE = ["key", "once", "came_from", "form_name", "drawn", "back"];
const field = (form, name) => form.querySelector(`[name="${name}"]`);

function snapshot(form) {
  const fields = new URLSearchParams(new FormData(form));
  for (const name of OF_THIS_PAGE) fields.delete(name);
  return fields.toString();
}

// The hidden fields come back too, since they name the versions that the text was typed over.
function restore(form, text) {
  const fields = new URLSearchParams(text);
  const visible = new Set();
  for (const control of form.querySelectorAll("input[name], select[name], textarea[name]")) {
    const { name, type } = control;
    if (OF_THIS_PAGE.includes(name)) continue;
    if (type === "hidden") {
      control.remove();
      continue;
    }
    visible.add(name);
    if (type === "checkbox" || type === "radio") control.checked = fields.getAll(name).includes(control.value);
    else if (fields.has(name)) control.value = fields.get(name);
    const details = control.closest("details");
    if (details && control.value) details.open = true;
  }
  for (const [name, value] of fields) {
    if (!visible.has(name)) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  form.dispatchEvent(new Event("restored"));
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
    this.untouched = this.isAnswer ? null : snapshot(form);
    this.sent = Promise.resolve(true);
    form.addEventListener("input", () => {
      this.isTouched = true;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.send(), 200);
    });
    addEventListener("pagehide", () => this.timer && navigator.sendBeacon(unsavedAt, this.body()));
  }

  body(fields = snapshot(this.form)) {
    const [key, of] = ["key", "once"].map((name) => field(this.form, name).value);
    return new URLSearchParams({ key, of, form: this.name, fields: fields === this.untouched ? "" : fields });
  }

  // Resolves to whether this `ox ui` still answers.
  send(fields) {
    clearTimeout(this.timer);
    this.timer = null;
    const body = this.body(fields);
    const post = () => fetch(unsavedAt, { method: "POST", body }).then((answer) => answer.status !== 403, () => false);
    this.sent = this.sent.then(post);
    return this.sent;
  }

  takeBack(kept) {
    if (this.isTouched) return;
    if (this.isAnswer && !kept?.once.startsWith(this.drawnAs)) return void this.send();
    if (!kept || kept.fields === snapshot(this.form)) return;
    restore(this.form, kept.fields);
    say(this.form, "restored").querySelector("button").onclick = () => this.send("").then(() => {
      const address = new URL(location);
      address.searchParams.delete("answered");
      location.replace(address);
    });
  }

  async submit(button) {
    if (this.isChecking) return;
    this.isChecking = true;
    const answers = await this.send();
    this.isChecking = false;
    if (!answers) return say(this.form, "stopped").scrollIntoView({ block: "center" });
    this.mayGo = true;
    this.form.requestSubmit(button);
    this.mayGo = false;
  }
}

const keepers = new Map([...document.querySelectorAll("form:has([name=form_name])")].map((form) => [form, new Keeper(form)]));
if (keepers.size) {
  fetch(unsavedAt).then((answer) => answer.json()).then((every) => {
    for (const keeper of keepers.values()) keeper.takeBack(every.find((each) => each.form === keeper.name));
  }, () => {});
}

// A page that comes back through the browser's history is a new chance to act, and not a repeat.
addEventListener("pageshow", () => {
  for (const once of document.querySelectorAll("[name=once]")) once.value = once.value.split(".")[0] + `${Math.random()}`.slice(1);
});

document.addEventListener("submit", (event) => {
  const button = event.submitter;
  const keeper = keepers.get(event.target);
  const question = keeper?.mayGo ? "" : button?.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (keeper && !keeper.mayGo) {
    event.preventDefault();
    keeper.submit(button);
  } else if (button?.dataset.busy) {
    [button.textContent, button.ariaBusy] = [button.dataset.busy, "true"];
  }
});
