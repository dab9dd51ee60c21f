// What every page does: filters in the address, menus, downloads, corrections, and staying fresh.
// Users' text only ever enters a page through the server's templates or as `textContent`.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const UNREACHED = "Renown is not answering. Is renown serve still running?";

let toastTimer;
const toast = (text, action, act, seconds = 7) => {
  const place = $("#toast"), hide = () => (place.hidden = true);
  place.replaceChildren(text);
  if (action) place.append(make("button", { className: "plain", textContent: action, onclick: () => hide() && act() }));
  place.hidden = !text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hide, seconds * 1000);
};
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message, null, null, 15);
});

const reach = (address, options) => fetch(address, options).catch(() => Promise.reject(new Error(UNREACHED)));
const checked = async (response) => {
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).detail ?? "Something went wrong. The terminal that runs Renown may say more.");
};
const ask = async (method, address, body) => {
  const sent = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await checked(await reach(address, { method, ...sent }));
  return response.status === 204 ? null : response.json();
};
const upload = (file, most, onprogress) => new Promise((resolve, reject) => {
  if (file.size > most) return reject(new Error(`${file.name} is over the limit of ${most / 1e9} GB. Export it in parts.`));
  const request = new XMLHttpRequest();
  request.open("POST", `/api/uploads?${new URLSearchParams({ name: file.name })}`);
  request.responseType = "json";
  request.upload.onprogress = onprogress;
  request.onload = () => (request.status === 201 ? resolve(request.response.id) : reject(new Error(request.response?.detail)));
  request.onerror = () => reject(new Error(`${file.name} could not be sent. If it is a folder, choose a file in it.`));
  request.send(file);
});

// Show another address in place, keeping the scroll, the focus and what was being typed.
let swaps = 0, shown = location.pathname + location.search;
const swap = async (address, { remember = true, part = "#page" } = {}) => {
  const turn = ++swaps;
  if (remember) document.body.setAttribute("aria-busy", "true");
  try {
    const text = await (await reach(address)).text();
    if (turn !== swaps) return;
    const next = new DOMParser().parseFromString(text, "text/html");
    const scripts = (page) => $$("script[src]", page).map((script) => script.getAttribute("src")).join();
    if (!$(part, next) || scripts(next) !== scripts(document)) return location.assign(address);
    if (remember && new URL(address, location).href !== location.href) history.pushState(null, "", address);
    const focused = document.activeElement, opened = $$("details:not(.menu)").map((one) => one.open);
    const stops = () => $$("#page :is(a, summary)"), stop = stops().indexOf(focused);
    shown = location.pathname + location.search;
    const height = document.body.offsetHeight;
    document.body.style.minHeight = `${height}px`;
    $(part).replaceWith($(part, next));
    if (!remember) $$("details:not(.menu)").forEach((one, at) => (one.open = !!opened[at]));
    const again = document.getElementById(focused.closest("#period") ? "period-name" : focused.id) ?? stops()[stop];
    if (focused.type === "search") again?.replaceWith(focused);
    // Having chosen whose posts to label, the keys should label them.
    if (!(remember && $("#sample"))) (focused.type === "search" ? focused : again)?.focus({ preventScroll: true });
    ready();
    renown.draw();
    setTimeout(() => (document.body.style.minHeight = ""), 300);
  } finally {
    if (turn === swaps) document.body.removeAttribute("aria-busy");
  }
};
const reload = () => swap(location.href, { remember: false });
addEventListener("popstate", () => location.pathname + location.search === shown || location.reload());

const withValues = (address, values) => {
  const url = new URL(address, location);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else if (value !== undefined) url.searchParams.delete(name);
  }
  return url.pathname + url.search;
};
const filter = (...fields) => swap(withValues(fields[0].form.dataset.address,
  Object.fromEntries(fields.map((field) => [field.name, field.value.trim()]))));
let typing;
document.addEventListener("change", ({ target }) => target.matches("[data-address] select") && filter(target));
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-address] [type=search]")) return;
  clearTimeout(typing);
  typing = setTimeout(() => filter(target), 300);
});
document.addEventListener("submit", (event) => {
  if (!event.target.dataset.address) return;
  event.preventDefault();
  filter(...$$("input", event.target));
});

// Where a mark of a chart leads. Times are on the workspace's wall clock.
renown.address = (figure, { datum, mark }) => {
  if (!datum.brand) return null;
  const values = { brand: datum.brand, theme: datum.theme, label: { complaints: "negative", praise: "positive" }[datum.side] };
  if (datum.since) {
    Object.assign(values, { since: datum.since, until: datum.until, theme: null, source: null, network: null });
  } else if (datum.at != null) {
    if (mark.marktype !== "symbol" && mark.marktype !== "rect") return null;
    const every = figure.closest("[data-every]").dataset.every, start = new Date(datum.at), end = new Date(datum.at);
    if (every === "month") end.setUTCMonth(end.getUTCMonth() + 1);
    else end.setUTCHours(end.getUTCHours() + { hour: 1, day: 24, week: 168 }[every]);
    // A week or month at the edge of the period holds only the days inside it.
    const asked = new URL(figure.dataset.opens, location).searchParams;
    const since = Math.max(start, Date.parse(asked.get("since")) || -Infinity);
    const until = Math.min(end, Date.parse(asked.get("until")) + 864e5 || Infinity);
    [values.since, values.until] = [since, until].map((time) => new Date(time).toISOString().slice(0, 16));
  }
  return withValues(figure.dataset.opens, values);
};

const markWords = async (post) => {
  const place = $(".text", post), letters = [...place.textContent], pieces = [];
  const response = await fetch(`/api/posts/${post.dataset.row}/words?${new URLSearchParams({ brand: post.dataset.brand })}`).catch(() => null);
  let at = 0;
  for (const { word, side, start } of response?.ok ? await response.json() : []) {
    const size = [...word].length;
    // The page's text may have lost a few characters, as a carriage return.
    let from = start;
    while (from >= at && letters.slice(from, from + size).join("") !== word) from--;
    if (from < at) continue;
    pieces.push(letters.slice(at, from).join(""), make("mark", { className: side, textContent: word, title: `Makes it more ${side}` }));
    at = from + size;
  }
  place.replaceChildren(...pieces, letters.slice(at).join(""));
};
let marking = Promise.resolve();
const seen = new IntersectionObserver((entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => {
  seen.unobserve(target);
  marking = marking.then(() => target.isConnected && markWords(target));
}), { rootMargin: "300px" });
const ready = () => {
  seen.disconnect();
  $$("[data-scored]").forEach((post) => seen.observe(post));
};

const correct = async (button) => {
  const post = button.closest(".post"), { row, brand } = post.dataset, place = $$(".post").indexOf(post);
  const what = ["handled", "label", "flag"].find((name) => name in button.dataset), given = button.dataset[what];
  const [value, was] = what === "handled" ? [given === "true", given !== "true"] : [given || null, button.dataset.was || null];
  const say = async (said) => {
    await ask("PATCH", `/api/posts/${row}`, { brand, [what]: said });
    await reload();
    const posts = $$(".post"), next = posts[place] ?? posts.at(-1);
    if (next) $(what === "handled" ? "[data-handled]" : "summary", next)?.focus({ preventScroll: true });
  };
  await say(value);
  toast(what !== "handled" ? "Corrected. The figures will follow." : value ? "Marked as handled." : "Reopened.", "Undo", () => say(was));
};

const download = async (link) => {
  toast("Making the file…", null, null, 3600);
  const response = await checked(await reach(link.href));
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  toast("");
};

document.addEventListener("click", async (event) => {
  const target = event.target.closest("a, button"), data = target?.dataset ?? {};
  for (const menu of $$(".menu[open]")) menu.open = menu.contains(event.target) && (!target || target.id === "apply");
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if ("swap" in data || "download" in data) {
    event.preventDefault();
    await ("swap" in data ? swap(target.href) : download(target));
  } else if (data.example) {
    if (data.example === "PUT") toast("Scoring the example…", null, null, 60);
    await ask(data.example, "/api/example");
    location.assign("/");
  } else if (target?.matches(".post button")) await correct(target);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") $$(".menu[open] > summary").forEach((summary) => summary.click() ?? summary.focus());
  if (event.key === "/" && $("#q") && !event.target.matches("input, select")) event.preventDefault() ?? $("#q").focus();
});

// Ask now and then whether there are new figures, and show them unless the reader is busy.
let offered;
const look = async () => {
  const { version, renews } = $("#page").dataset;
  if (renews === "never" || document.hidden) return;
  const status = await ask("GET", "/api/status"), states = $("#sources")?.dataset.states;
  if ($("#toast").textContent === UNREACHED) toast("");
  if (renews === "when asked") {
    const rows = status.sources.reduce((sum, source) => sum + source.posts, 0);
    if (rows > (offered ?? rows) && $("#toast").hidden) toast("New posts have come in.", "Show them", reload, 20);
    offered = rows;
  } else if (status.version !== version || (states ?? "") !== (states === undefined ? "" : status.sources.map((source) => source.state).join())) {
    if (!$(".menu[open], :is(select:open), .chart.near, [aria-busy], #welcome[hidden]")) await reload();
  }
};
const keepLooking = () => setTimeout(() => look().finally(keepLooking), $("#waiting") ? 400 : 2000);
ready();
keepLooking();
if (sessionStorage.told) toast(sessionStorage.told);
sessionStorage.removeItem("told");
if (sessionStorage.told) toast(sessionStorage.told);
sessionStorage.removeItem("told");
