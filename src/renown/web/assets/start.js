// From a file to the first trend: upload, preview, name the brands, import.
const ACCURATE_POSTS_A_SECOND = 1500, PATIENCE_SECONDS = 40, NO_MATCH = "No post names it";
let file, rows, previews = 0;

const show = (id) => ["welcome", "import", "working"].forEach((name) => ($(`#${name}`).hidden = name !== id));
const working = (stage, done, total, detail = "") => {
  show("working");
  [$("#stage").textContent, $("#detail").textContent] = [stage, detail];
  if (total) Object.assign($("#working progress"), { max: total, value: done });
  else $("#working progress").removeAttribute("value");
};
const fail = (message) => Object.assign($("#trouble"), { hidden: !message, textContent: message ?? "" });
const chips = (place, title, items) => place.replaceChildren(...(items.length ? [title] : []),
  ...items.map(([textContent, onclick]) => make("button", { type: "button", textContent, onclick })));

// Only what the user changed is sent, so that Renown's own reading of the rest stands.
const reading = () => Object.fromEntries($$("#import .fields [name]")
  .filter((field) => field.value && field.value !== field.dataset.found).map((field) => [field.name, field.value]));
const nameOf = (row) => $(".name", row).value.trim();
const specOf = (row) => [nameOf(row), $(".terms", row).value.trim()].filter(Boolean).join("=");
const named = () => $$(".named").filter(nameOf);

const count = async (row) => {
  const brand = specOf(row), output = $("output", row), offers = $(".chips", row);
  const matches = (terms) => ask("GET", `/api/uploads/${file}/matches?${new URLSearchParams({ brand, terms })}`);
  if (!nameOf(row)) return output.replaceChildren() ?? offers.replaceChildren();
  if ($("#assign").checked) return Object.assign(output, { className: "small found", textContent: counted(rows, "post") });
  try {
    const { posts, exact } = await matches(false);
    if (brand !== specOf(row)) return;
    output.textContent = posts ? `${exact ? "" : "about "}${counted(posts, "post")}` : exact ? NO_MATCH : "Few posts, if any";
    output.classList.toggle("found", posts > 0);
    const { terms } = $(".name", row).readOnly ? { terms: [] } : await matches(true);
    if (brand !== specOf(row)) return;
    chips(offers, "It may also be called", terms.map(({ term, posts }) => [`+ ${term} (${posts.toLocaleString("en")})`, () => {
      $(".terms", row).value = [$(".terms", row).value.trim(), term].filter(Boolean).join(", ");
      $(".terms", row).focus();
      count(row);
    }]));
  } catch (error) {
    output.replaceChildren();
    offers.replaceChildren(error.message);
  }
};

const tidy = () => {
  if ($$(".named").every(nameOf)) addBrand();
  $("#all-about").hidden = named().length !== 1;
  $("#assign").checked &&= named().length === 1;
  for (const guess of $$("#guesses button")) guess.hidden = named().some((row) => `+ ${nameOf(row)}`.toLowerCase() === guess.textContent.toLowerCase());
  $("#guesses").hidden = !$("#guesses button:not([hidden])");
};
const addBrand = (known) => {
  const row = $("#brands").appendChild($("#brand").content.firstElementChild.cloneNode(true));
  let timer;
  row.addEventListener("input", () => {
    $("output", row).replaceChildren();
    tidy();
    clearTimeout(timer);
    timer = setTimeout(count, 250, row);
  });
  if (known) {
    Object.assign($(".name", row), { value: known, readOnly: true });
    Object.assign($(".terms", row), { placeholder: "Followed already", disabled: true });
  } else if ($$(".named").length > 1) $(".name", row).placeholder = "A rival (optional)";
};
const guess = (name) => [`+ ${name}`, () => {
  const row = $$(".named").find((one) => !nameOf(one));
  $(".name", row).value = name;
  tidy();
  $("#go").focus({ preventScroll: true });
  count(row);
}];

const estimate = () => {
  const seconds = rows / ACCURATE_POSTS_A_SECOND, model = $("[name=model]");
  if (!model) return;
  const time = seconds < 10 ? "A few seconds" : seconds < 90 ? `About ${Math.round(seconds / 10) * 10} seconds` : `About ${Math.round(seconds / 60)} minutes`;
  $("#estimate").textContent = model.value === "fast" ? "Far quicker, and a little less accurate" : time;
};

const preview = async () => {
  const turn = ++previews, chosen = reading();
  const found = await ask("GET", `/api/uploads/${file}?${new URLSearchParams(chosen)}`);
  if (turn !== previews) return;
  show("import");
  fail(found.trouble);
  $("#choose").hidden = !!found.trouble;
  $("#options").open ||= !!found.trouble && found.columns.length > 0;
  $("#reading").hidden = !found.columns.length;
  $("#about").textContent = found.name + (found.trouble ? "" : ` · ${counted(found.rows, "row")}${found.layout ? ` from ${found.layout}` : ""}`);
  for (const select of $$("[data-role]")) {
    const own = found.roles?.[select.dataset.role]?.[0] ?? "";
    const none = own && select.dataset.role !== "text" || chosen[select.name] === "none" ? [new Option("None", "none")] : [new Option(found.trouble ? "Work it out" : "None", "")];
    select.replaceChildren(...(own && select.dataset.role === "text" ? [] : none), ...found.columns.map((name) => new Option(name, name)));
    select.value = chosen[select.name] ?? own;
    if (!chosen[select.name]) select.dataset.found = own;
  }
  $("#notes").replaceChildren(...(found.notes ?? []).map((textContent) => make("li", { textContent })));
  $("#first").replaceChildren(...(found.first ?? []).map((post) => {
    const row = make("tr"), time = post.created_at?.slice(0, 16).replace("T", " ");
    row.append(...[post.text, time, post.author].map((textContent) => make("td", { textContent, dir: "auto" })));
    return row;
  }));
  if (found.trouble) return;
  if ($("[name=model]") && !rows) $("[name=model]").value = found.rows > PATIENCE_SECONDS * ACCURATE_POSTS_A_SECOND ? "fast" : "accurate";
  rows = found.rows;
  estimate();
  chips($("#guesses"), "Often named here", found.names.map(guess));
  tidy();
  named().slice(0, 20).forEach(count);
};

const take = async (chosen) => {
  if (!chosen || !$("#welcome") || $("#welcome").hidden) return;
  try {
    file = await upload(chosen, $("#file").dataset.most, ({ loaded, total }) => working(`Taking ${chosen.name}`, loaded, total));
    working(`Reading ${chosen.name}`);
    $("#brands").replaceChildren();
    JSON.parse($("#brands").dataset.known).forEach(addBrand);
    $("#zones").replaceChildren(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
    await preview();
    ($("#choose").hidden ? $("#about") : $(".name:not([readonly])")).focus({ preventScroll: true });
  } catch (error) {
    show("welcome");
    $("#file").value = "";
    throw error;
  }
};

const follow = async (id, began = null) => {
  const { stage, done, total, rows: fates, detail } = await ask("GET", `/api/imports/${id}`);
  if (stage === "failed") throw new Error(detail);
  if (stage === "done") {
    const told = Object.entries(fates).filter(([fate, number]) => number || fate === "added");
    sessionStorage.setItem("told", `${told.map(([fate, number]) => `${counted(number, "row")} ${fate}`).join(", ")}.`);
    return location.assign("/");
  }
  if (stage === "scoring") {
    began ??= { time: Date.now(), done };
    const left = Math.round((total - done) * (Date.now() - began.time) / (done - began.done) / 1000);
    const rest = left > 5 && left < Infinity ? `, about ${left > 90 ? `${Math.round(left / 60)} minutes` : `${left} seconds`} left` : "";
    working("Scoring the posts", done, total, `${done.toLocaleString("en")} of ${total.toLocaleString("en")}${rest}`);
  } else working(stage === "reading" ? "Reading and scoring the posts" : "Finding themes and changes");
  await new Promise((resolve) => setTimeout(resolve, 250));
  return follow(id, began);
};

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fresh = named().filter((row) => !$(".name", row).readOnly);
  const hasColumn = !["", "none"].includes($("[name=brand_column]").value);
  if (!named().length && !hasColumn) return toast("Name at least one brand.") ?? $(".name").focus();
  if (!hasColumn && fresh.length === named().length && fresh.every((row) => $("output", row).textContent === NO_MATCH)) {
    return toast("No post names that brand. Check its spelling and the text column, or tick the box if every post is about it.");
  }
  const brands = $("#assign").checked ? { assign_brand: specOf(named()[0]) } : { brands: fresh.map(specOf) };
  try {
    working("Reading and scoring the posts");
    const { id } = await ask("POST", `/api/uploads/${file}/import`, { ...reading(), ...brands, model: $("[name=model]")?.value });
    await follow(id);
  } catch (error) {
    show("import");
    fail(error.message);
  }
});
document.addEventListener("change", ({ target }) => {
  if (target.id === "file") take(target.files[0]);
  else if (target.name === "model") estimate();
  else if (target.id === "assign") count(named()[0]);
  else if (target.matches("#import .fields [name]")) preview();
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") take(event.dataTransfer.files[0]);
  });
}
