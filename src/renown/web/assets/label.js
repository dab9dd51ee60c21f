// Label by key or button. A key pressed before the next post shows is ignored, not queued.
let isLabelling = false;
const act = async (button) => {
  if (!button || button.disabled || isLabelling) return;
  const { brand, ticket, draw, last } = $("#sample").dataset, data = button.dataset;
  let after = Number(new URLSearchParams(location.search).get("after"));
  isLabelling = true;
  try {
    if (data.give) await ask("PUT", `/api/sample/${ticket}`, { label: data.give });
    else if ("skip" in data) after = Number(draw);
    else if ("undo" in data) {
      await ask("PUT", `/api/sample/${last}`, { label: null });
      after = Math.min(after, parseInt(last.slice(1)) - 1);
    } else {
      await ask("POST", "/api/sample", { brand });
      after = 0;
    }
    history.replaceState(null, "", withValues("/label", { brand, after }));
    await reload();
  } finally {
    isLabelling = false;
  }
};
document.addEventListener("click", ({ target }) => act(target.closest("#sample button")));
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase(), isHeld = event.ctrlKey || event.metaKey || event.altKey;
  const name = isHeld ? key === "z" && "undo" : { 1: "negative", 2: "neutral", 3: "positive", s: "skip", u: "undo", backspace: "undo" }[key];
  if (!name || event.repeat || event.target.matches("select")) return;
  event.preventDefault();
  act(document.getElementById(name));
});
