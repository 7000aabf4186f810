// Around every posted form: it is sent once, after a question where it has one, and only while `ox ui` still answers.
// Every form works without this.
const DOUBLE_CLICK = 600; // milliseconds

// The second click of a double click may land on the next page, where another record's button now stands.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button:not([type=button])");
  if (!event.detail || button?.form?.method !== "post") return;
  const click = { x: event.screenX, y: event.screenY, at: Date.now() };
  const last = JSON.parse(sessionStorage.getItem("click") ?? "{}");
  const isNear = Math.hypot(click.x - last.x, click.y - last.y) < 5;
  if (isNear && click.at - last.at < DOUBLE_CLICK) event.preventDefault();
  else sessionStorage.setItem("click", JSON.stringify(click));
});

// A page that comes back through the browser's history is a new chance to act, and not a repeat.
addEventListener("pageshow", () => {
  for (const once of document.querySelectorAll("[name=once]")) once.value = once.value.split(".")[0] + `${Math.random()}`.slice(1);
});

let checking, checked; // forms
document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  if (form === checked) {
    if (button?.dataset.busy) [button.textContent, button.ariaBusy] = [button.dataset.busy, "true"];
    return;
  }
  event.preventDefault();
  const question = button?.dataset.confirm;
  if (checking || (question && !confirm(question))) return;
  checking = form;
  const answers = await (keepers.get(form)?.flush() ?? tell({ key: field(form, "key").value }));
  checking = null;
  if (!answers) return say(form, "stopped").scrollIntoView({ block: "center" });
  if (keepers.has(form)) field(form, "tab_id").value = button && "apart" in button.dataset ? "" : tab; // saves no typed text
  checked = form;
  form.requestSubmit(button);
  checked = null;
});
