// What the sections are built of. Text only ever becomes text nodes.
export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const fixed = (digits, scale = 1, unit = "") => {
  const form = new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return (value) => (Number.isFinite(value) ? form.format(scale * value) + unit : "–");
};
export const whole = fixed(0), points = fixed(1, 100), share = fixed(1, 100, "%"), decimal = fixed(2);
export const isolated = (text) => element("bdi", {}, text);

export function card(figure, label, note = "", over = false) {
  return element("div", { class: over ? "card over" : "card" }, element("b", {}, figure), label, element("p", { class: "note" }, note));
}

/** A column has a `title` and a `show` for a row, and may have a `kind`, and a `heading` with `sorted`. */
export function table(columns, rows) {
  const headings = columns.map((each) => element("th", { scope: "col", class: each.kind, "aria-sort": each.sorted }, each.heading ?? each.title));
  const cells = (row) =>
    columns.map((each, n) => element(n ? "td" : "th", { scope: !n && "row", class: each.kind, "data-label": each.title }, each.show(row)));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row))));
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
}

/** Shows beside a form what some work returns, or why it failed. */
export async function report(form, work) {
  const message = form.querySelector(".message");
  try {
    Object.assign(message, { textContent: (await work()) ?? "", className: "message" });
  } catch (error) {
    Object.assign(message, { textContent: error.message, className: "message failed" });
  }
}

/** A form that is at work ignores further clicks. Its button is not disabled, which would lose the focus. */
export function onSubmit(form, act) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    await report(form, () => act(Object.fromEntries(new FormData(form))));
    form.ariaBusy = "false";
    form.querySelector(".message").scrollIntoView({ block: "nearest" });
  });
}

export function confirmed(question) {
  const dialog = $("question");
  [$("asked").textContent, dialog.returnValue] = [question, ""];
  dialog.onclick = ({ target }) => target.matches("button") && dialog.close(target.value);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
