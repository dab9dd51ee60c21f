// Draws each figure's chart at the width that it has, and saves it as a picture for slides.
(() => {
  const viewOf = (spec, width, more) => {
    const sized = { ...spec, width, autosize: { type: "fit-x", contains: "padding" }, ...more };
    return new vega.View(vega.parse(vegaLite.compile(sized).spec), { renderer: "svg" });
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

  for (const figure of document.querySelectorAll("figure")) {
    const spec = JSON.parse(figure.querySelector("script").textContent);
    const place = figure.querySelector(".chart");
    const button = figure.querySelector("button");
    let view, width;
    const draw = () => {
      if (!place.clientWidth || place.clientWidth === width) return;
      width = place.clientWidth;
      view?.finalize();
      view = viewOf(spec, width).initialize(place).hover();
      view.runAsync();
    };
    draw();
    addEventListener("resize", draw);
    button.hidden = false;
    button.addEventListener("click", () => save(spec, figure.querySelector("h3").textContent));
  }
})();
