// Conveniences only: every page works without this.
const { home } = document.body.dataset;
const address = new URL(location);
if (address.searchParams.has("token")) history.replaceState(null, "", home);
if (document.querySelector("main > .note") && address.searchParams.has("note")) {
  address.searchParams.delete("note");
  history.replaceState(null, "", address);
}

// The side bar's counts come after the page, which so never waits for them.
function showCounts(counts) {
  for (const each of document.querySelectorAll("[data-count]")) each.textContent = counts[each.dataset.count]?.toLocaleString().replace(/^0$/, "") ?? "";
}
showCounts(JSON.parse(sessionStorage.getItem(home) ?? "{}"));
fetch(`${home}counts`).then((answer) => answer.json()).then((counts) => {
  sessionStorage.setItem(home, JSON.stringify(counts));
  showCounts(counts);
}).catch(() => {});

// Health that was drawn a while ago says nothing of now, so an open Home loads again, or at least stops being green.
const drawnAt = Date.now();
function renewHealth() {
  const badges = document.querySelectorAll("[data-health]");
  if (!badges.length || document.hidden || Date.now() - drawnAt < 5 * 60_000) return;
  for (const badge of badges) [badge.className, badge.textContent] = ["badge", "Not checked lately"];
  if (document.querySelector("[type=search]").value) return;
  fetch(`${home}counts`).then((answer) => answer.ok && location.reload(), () => {});
}
setInterval(renewHealth, 60_000);
addEventListener("focus", renewHealth);
document.addEventListener("visibilitychange", renewHealth);

// On a phone the sections scroll sideways.
for (const current of document.querySelectorAll(".side nav [aria-current]")) {
  const row = current.closest("nav");
  row.scrollLeft = current.getBoundingClientRect().left - row.clientWidth / 3;
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

// A filter chosen with the pointer applies at once. Arrow keys change a list at each step, so they wait for Search.
let pointing = false;
for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (pointing = kind === "pointerdown"));
document.addEventListener("change", ({ target }) => {
  if (pointing && target.matches("[data-instant] :is(select, [type=checkbox])")) target.form.requestSubmit(target.form.querySelector("button"));
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select");
  if (event.key === "/" && !typing) {
    event.preventDefault();
    (document.querySelector("main [type=search]") ?? document.querySelector("[type=search]")).focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const form = event.target.closest("form");
    const buttons = form?.querySelectorAll("button:not([type=button])") ?? [];
    event.preventDefault();
    (form?.querySelector("button.primary") ?? (buttons.length === 1 ? buttons[0] : null))?.click();
  }
});
