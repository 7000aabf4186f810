// Conveniences only: selecting a whole page, and a preview that follows the typing.
const all = document.querySelector("[data-all]");
if (all) {
  const { form } = all;
  const boxes = [...form.querySelectorAll("[name=ids]")];
  const { action, detail } = form.elements;
  const show = () => {
    const picked = boxes.filter((box) => box.checked).length;
    [all.checked, all.indeterminate] = [picked === boxes.length, picked > 0 && picked < boxes.length];
    all.nextElementSibling.textContent = picked ? `${picked} selected` : "Select all";
    detail.hidden = !["tag", "untag", "stale", "retire"].includes(action.value);
  };
  all.parentElement.hidden = false;
  all.addEventListener("input", () => boxes.forEach((box) => (box.checked = all.checked)));
  for (const kind of ["change", "restored"]) form.addEventListener(kind, show);
  show();
}

const preview = document.querySelector("[data-preview]");
if (preview) {
  const form = preview.closest("form");
  let waiting, latest;
  const refresh = async () => {
    const body = (latest = new URLSearchParams(new FormData(form)));
    body.delete("once");
    const answer = await fetch(preview.dataset.preview, { method: "POST", body }).catch(() => null);
    const html = answer?.ok && !answer.redirected ? await answer.text() : null;
    if (html !== null && body === latest) preview.innerHTML = html;
  };
  form.querySelector("button[name=preview]").hidden = true;
  form.addEventListener("input", () => {
    clearTimeout(waiting);
    waiting = setTimeout(refresh, 250);
  });
  form.addEventListener("restored", refresh);
}
