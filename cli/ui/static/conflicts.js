// The keyboard for lists and clashes. `j` and `k` move between the elements marked data-step, and any other key
// presses the control with that data-key: in the current step, or else on the page.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("textarea, select, input:not([type=radio], [type=checkbox])");
  const steps = [...document.querySelectorAll("[data-step]")];
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !steps.length) return;
  const current = event.target.closest("[data-step]");
  const move = { j: 1, k: -1 }[event.key];
  if (move) {
    const next = current ? steps[steps.indexOf(current) + move] : steps[0];
    (next?.querySelector(":checked[type=radio]") ?? next?.querySelector("[data-focus]"))?.focus();
    return;
  }
  const withKey = `[data-key="${CSS.escape(event.key)}"]`;
  const control = (current ?? steps[0]).querySelector(withKey) ?? document.querySelector(`button${withKey}`);
  if (!control) return;
  event.preventDefault();
  control.click();
  if (control.type === "radio") (control.value === "own" ? control.closest("[data-step]").querySelector("textarea") : control).focus();
});

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.ticks) return;
  for (const box of target.form.querySelectorAll(`[name="${target.dataset.ticks}"]`)) box.checked = target.checked;
});
