// Offers memories after `[[`, tags after a comma, and the project's files on a line of their own.
const UNFINISHED = { link: /(?<=\[\[)[^\][|\n]*$/, tag: /[^,\s][^,]*$/, path: /[^\n]+$/ };

for (const control of document.querySelectorAll("[data-complete]")) {
  const of = control.dataset.complete;
  const offers = Object.assign(document.createElement("div"), { className: "offers" });
  (control.closest("label") ?? control).after(offers);
  let latest;
  control.addEventListener("input", async ({ isTrusted }) => {
    const found = (latest = isTrusted && UNFINISHED[of].exec(control.value.slice(0, control.selectionStart)));
    const asked = found && `${document.body.dataset.home}completions?${new URLSearchParams({ of, q: found[0] })}`;
    const pairs = asked ? await fetch(asked).then((answer) => answer.json()).catch(() => []) : [];
    if (found !== latest) return;
    offers.replaceChildren(...pairs.map(([text, label]) => {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
      button.onclick = () => {
        control.setRangeText(of === "link" ? `${text}]]` : text, found.index, found.index + found[0].length, "end");
        control.focus();
        control.dispatchEvent(new Event("input", { bubbles: true }));
      };
      return button;
    }));
  });
}
