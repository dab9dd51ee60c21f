// Draws each figure's chart at the width that it has, and saves it as a picture for slides.
// Where the page sets `renown.address`, every mark leads to its posts, by pointer or by keyboard.
const renown = {};
(() => {
  const drawn = new Map();
  const tip = document.body.appendChild(Object.assign(document.createElement("div"), { className: "tip", hidden: true }));
  tip.setAttribute("role", "status");

  const viewOf = (spec, width, more) => {
    const sized = { ...spec, width, autosize: { type: "fit-x", contains: "padding" }, ...more };
    const parsed = vega.parse(vegaLite.compile(sized).spec, null, { ast: true });
    return new vega.View(parsed, { renderer: "svg", expr: vega.expressionInterpreter });
  };

  const save = async (spec, title) => {
    const view = viewOf(spec, 860, {
      title: { text: title, anchor: "start", fontSize: 18, offset: 14 },
      padding: 20,
      background: "white",
    });
    const link = document.createElement("a");
    link.href = await view.toImageURL("png", 2.5);
    link.download = `${title.replace(/[^\p{L}\p{N}]+/gu, "-")}.png`;
    link.click();
  };

  const tell = (value, x, y) => {
    tip.hidden = value == null;
    if (tip.hidden) return;
    const rows = typeof value === "object" ? Object.entries(value) : [[value, ""]];
    tip.replaceChildren(...rows.flatMap((row) =>
      ["span", "b"].map((tag, at) => Object.assign(document.createElement(tag), { textContent: row[at] }))));
    tip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${Math.min(y + 14, innerHeight - tip.offsetHeight - 8)}px`;
  };

  const makeOpen = (figure, place) => {
    const addressOf = (mark) => mark?.__data__?.datum && renown.address(figure, mark.__data__);
    const marks = () => [...place.querySelectorAll(".role-mark > path")]
      .filter((mark) => mark.__data__?.tooltip && addressOf(mark))
      .sort((a, b) => (a.__data__.datum.at ?? 0) - (b.__data__.datum.at ?? 0));
    // A click or hover near a small mark counts as on it.
    const nearest = (event) => {
      if (event.target.closest(".role-mark") && addressOf(event.target)) return event.target;
      const away = (mark) => {
        const box = mark.getBoundingClientRect();
        return Math.hypot(Math.max(box.left - event.clientX, event.clientX - box.right, 0),
          Math.max(box.top - event.clientY, event.clientY - box.bottom, 0));
      };
      return marks().map((mark) => [away(mark), mark]).filter(([gap]) => gap < 24).sort((a, b) => a[0] - b[0])[0]?.[1];
    };
    let chosen;
    const choose = (mark) => {
      chosen?.classList.remove("chosen");
      (chosen = mark)?.classList.add("chosen");
      place.classList.toggle("near", !!mark);
      const box = mark?.getBoundingClientRect();
      tell(mark?.__data__.tooltip, box?.right, box?.top);
    };
    const open = (mark) => mark && location.assign(addressOf(mark));
    place.tabIndex = 0;
    place.setAttribute("aria-description", "Arrow keys move through the marks, and Enter opens their posts.");
    place.addEventListener("click", (event) => open(nearest(event)));
    place.addEventListener("pointermove", (event) => choose(nearest(event)));
    for (const leaving of ["pointerleave", "blur"]) place.addEventListener(leaving, () => choose());
    place.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (event.key === "Enter") open(chosen);
      if (!step) return;
      event.preventDefault();
      const all = marks(), at = all.indexOf(chosen);
      choose(all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length));
    });
  };

  renown.draw = () => {
    tip.hidden = true;
    for (const [figure, { view }] of drawn) {
      if (!figure.isConnected) drawn.delete(figure) && view.finalize();
    }
    for (const figure of document.querySelectorAll("figure")) {
      const place = figure.querySelector(".chart"), before = drawn.get(figure), width = place.clientWidth;
      if (!width || width === before?.width) continue;
      const spec = JSON.parse(figure.querySelector("script").textContent);
      const opens = renown.address && figure.dataset.opens;
      before?.view.finalize();
      const view = viewOf(spec, width, { background: "transparent" })
        .tooltip((_, event, item, value) => opens || tell(value, event?.clientX, event?.clientY))
        .initialize(place);
      const name = figure.querySelector("h3").textContent;
      place.setAttribute("role", opens ? "application" : "img");
      place.setAttribute("aria-label", name);
      view.runAsync();
      drawn.set(figure, { view, width });
      if (before) continue;
      if (opens) makeOpen(figure, place);
      const button = figure.querySelector("button");
      button.hidden = false;
      button.addEventListener("click", () => save(spec, name));
    }
  };
  addEventListener("resize", renown.draw);
  addEventListener("DOMContentLoaded", renown.draw);
})();
