// Conveniences only: every page works without this.
const address = new URL(location);
if (address.searchParams.has("token")) history.replaceState(null, "", document.body.dataset.home);

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) return event.preventDefault();
  if (button?.dataset.busy) {
    if (button.ariaBusy) return event.preventDefault();
    [button.textContent, button.ariaBusy] = [button.dataset.busy, "true"];
  }
});

// A filter chosen with the pointer applies at once. Arrow keys change a list at each step, so they wait for Search.
let pointing = false;
for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (pointing = kind === "pointerdown"));
document.addEventListener("change", ({ target }) => {
  if (pointing && target.matches("[data-instant] :is(select, [type=checkbox])")) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select");
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && !typing && search) {
    event.preventDefault();
    search.focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.closest("form")?.querySelector("button.primary")?.click();
});
