// The campaign and forecast forms: show the fields of the chosen question, and its result below.
const form = $("#analysis");
const showFields = () => {
  for (const label of $$("[data-for]", form)) {
    label.hidden = $("input, select", label).disabled = !label.dataset.for.split(" ").includes(form.elements.kind.value);
  }
};
showFields();
form.addEventListener("change", showFields);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const values = {}, sheets = {}, button = $("button", form), trouble = $(".bad", form), verb = button.textContent;
  const given = new FormData(form);
  [trouble.hidden, button.disabled, button.textContent] = [true, true, "Working…"];
  try {
    for (const [name, value] of given) {
      if (value instanceof File) sheets[name] = await upload(value, form.dataset.most);
      else values[name] = value;
    }
    const { id } = await ask("POST", form.dataset.api, { ...values, ...sheets });
    await swap(withValues(location.pathname, { ...values, result: id }), { part: "#result" });
    $("#result").focus();
  } catch (error) {
    [trouble.hidden, trouble.textContent] = [false, error.message];
  }
  [button.disabled, button.textContent] = [false, verb];
});
