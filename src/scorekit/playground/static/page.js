// Pages are drawn by the server. This swaps parts of them for newer ones, as their data- attributes ask.

const root = document.documentElement;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const refusal = (text) => (text.startsWith("{") ? JSON.parse(text).error : text);
const drawn = new WeakMap();
export const UNREACHABLE = "The playground cannot be reached. Check that it is still running.";

export function enliven(part) {
  const all = (selector) => [part, ...part.querySelectorAll(selector)].filter((each) => each.matches(selector));
  for (const each of all("[data-poll]")) poll(each);
  for (const time of all("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  for (const chart of all("[data-chart]")) import("./charts.js").then((charts) => charts.draw(chart));
  for (const link of all("[data-go-on]")) goOn(link);
}

function swap(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  old.replaceWith(fresh);
  enliven(fresh);
  if (focused) document.getElementById(focused)?.focus();
}

async function fetchPart(id, address) {
  return fetch(address).then(parse).then((page) => page.getElementById(id), () => null);
}

async function poll(part) {
  drawn.set(part, part.outerHTML);
  for (let wait = Number(part.dataset.every ?? 200); ; wait = Math.min(wait * 1.2, 3000)) {
    await pause(wait);
    if (!part.isConnected) return;
    const isInUse = part.contains(document.activeElement) || part.contains(getSelection().anchorNode) && !getSelection().isCollapsed;
    if (document.hidden || isInUse) continue;
    const fresh = await fetchPart(part.id, part.dataset.poll || location.href);
    if (fresh && part.isConnected && fresh.outerHTML !== drawn.get(part)) return swap(part, fresh);
  }
}

// A search that has found nothing yet goes on through older scores by itself.
async function goOn(link) {
  const found = link.closest("#found");
  link.classList.add("busy");
  const fresh = await fetchPart(found.id, link.href);
  if (fresh) swap(found, fresh);
}

async function send(form, submitter) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  form.querySelector("[role=alert]")?.remove();
  const body = new URLSearchParams(new FormData(form, submitter));
  const response = await fetch(form.getAttribute("action") ?? location.pathname, { method: "POST", body }).catch(() => null);
  const page = response && (await parse(response));
  form.ariaBusy = "false";
  if (response?.ok) {
    if ("follows" in form.dataset) history.replaceState(null, "", response.url);
    swap(document.getElementById(form.dataset.into), page.getElementById(form.dataset.into));
  } else {
    const textContent = page ? (page.getElementById("problem")?.textContent ?? refusal(page.body.textContent)) : UNREACHABLE;
    form.append(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent }));
  }
}

document.addEventListener("submit", (event) => {
  if (event.target.matches("[data-into]")) {
    event.preventDefault();
    send(event.target, event.submitter);
  }
});

document.querySelector("[data-filters]")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = isDark ? "light" : "dark"));
  document.dispatchEvent(new Event("theme"));
});

async function reloadWithTheApp() {
  let boot = root.dataset.boot;
  while (boot === root.dataset.boot) {
    await pause(1000);
    if (!document.hidden) boot = await fetch("/boot").then((response) => response.text(), () => boot);
  }
  location.reload();
}

enliven(document.body);
if (root.dataset.boot) reloadWithTheApp();
