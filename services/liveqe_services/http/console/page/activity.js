// Totals, daily charts and the table. The service gives sums, which are added up here for any grouping.
import { call, tenant } from "./api.js";
import { chart } from "./chart.js";
import { $, card, element, isolated, points, share, table, whole } from "./parts.js";

const PAGE_ROWS = 25;
const SUMS = ["segments", "accepted", "post_edits", "hter", "error", "mean_error", "checked", "over", "allowed"];
const NAMES = { tenant: "Tenant", pair: "Language pair", domain: "Domain", engine: "Engine", user: "Editor", stream: "Stream" };
const isOver = (sums) => sums.over > sums.allowed + 1e-6;
const FIGURES = {
  segments: { title: "Segments", value: (sums) => sums.segments, format: whole },
  post_edits: { title: "Post-edits", value: (sums) => sums.post_edits, format: whole },
  hter: { title: "Edits in 100 words", value: (sums) => sums.hter / sums.post_edits, format: points },
  error: { title: "Our error", value: (sums) => sums.error / sums.post_edits, format: points },
  mean_error: { title: "Running mean's error", value: (sums) => sums.mean_error / sums.post_edits, format: points },
  accepted: { title: "Accepted", value: (sums) => sums.accepted / sums.segments, format: share },
  checked: { title: "Checked", value: (sums) => sums.checked, format: whole },
  risk: { title: "Real risk", value: (sums) => sums.over / sums.checked, format: share },
  allowed: { title: "Allowed risk", value: (sums) => sums.allowed / sums.checked, format: share },
};
const shown = (name, sums) => FIGURES[name].format(FIGURES[name].value(sums));
const view = $("view").elements, alphabet = new Intl.Collator("en", { numeric: true });
let groups = [], rows = [], page = 0, last;

function summed(parts, keyOf) {
  const totals = new Map();
  for (const part of parts) {
    const key = keyOf(part), total = totals.get(key);
    if (total) for (const name of SUMS) total[name] += part[name];
    else totals.set(key, { ...part });
    if (total) total.unread ||= part.unread;
  }
  return [...totals.values()];
}

function showTotals(days) {
  const [all] = summed(groups, () => 0), byDay = summed(days, (day) => day.date).sort((a, b) => a.date.localeCompare(b.date));
  $("scope").textContent = !all ? "Nothing has been scored yet." : `${tenant() ? "This tenant" : "All that you may see"}, since the start.`;
  const verdict = all?.checked ? `${isOver(all) ? "over" : "within"} the ${shown("allowed", all)} allowed, in ${whole(all.checked)} checked` : "no acceptable segment has been checked yet";
  $("totals").replaceChildren(...(!all ? [] : [
    card(shown("segments", all), "segments", `${shown("post_edits", all)} post-edits`),
    card(shown("hter", all), "edits in 100 words", "the editors' mean effort"),
    card(shown("error", all), "our error", `the running mean's is ${shown("mean_error", all)}`),
    card(shown("accepted", all), "accepted", `${whole(all.accepted)} segments`),
    card(shown("risk", all), "real risk", verdict, isOver(all)),
  ]));
  const accepted = { title: "Accepted", value: (day) => day.accepted, format: whole };
  $("charts").replaceChildren(...(!byDay.length ? [] : [
    chart("Segments each day", byDay, [FIGURES.segments, accepted]),
    chart("Error each day", byDay, [FIGURES.error, FIGURES.mean_error]),
    chart("Risk each day", byDay, [FIGURES.risk, FIGURES.allowed]),
  ].filter((each) => each.querySelector("circle"))));
}

/** Two tenants' editors, domains and engines are never one, whatever their names. */
function arrange() {
  const by = view.by.value, wanted = view.filter.value.toLowerCase().split(/\s+/);
  const several = groups.some((group) => group.tenant !== groups[0].tenant);
  const fields = by === "stream" ? ["user", "pair", "domain"] : [by];
  if (by !== "tenant" && several) fields.push("tenant");
  const kept = groups.filter((group) => wanted.every((word) => group.text.includes(word)));
  rows = summed(kept, (group) => JSON.stringify(fields.map((field) => (field === "domain" ? group.domain.toLowerCase() : group[field]))));
  for (const row of rows) row.name = fields.map((field) => row[field] || (field === "tenant" ? "(default)" : "(none)")).join(" · ");
  const figure = FIGURES[view.sort.value], order = Number(view.order.value);
  const rank = (row) => (Number.isFinite(figure.value(row)) ? order * figure.value(row) : Number.MAX_VALUE);
  rows.sort(figure ? (a, b) => rank(a) - rank(b) : (a, b) => order * alphabet.compare(a.name, b.name));
  showPage(page);
}

function showPage(wanted) {
  const pages = Math.ceil(rows.length / PAGE_ROWS), ofEditors = ["user", "stream"].includes(view.by.value);
  page = Math.max(0, Math.min(wanted, pages - 1));
  const warned = (text, warning) => element("span", { class: warning && "over" }, isolated(text), warning ? element("small", {}, ` ${warning}`) : "");
  const columns = [
    { key: "name", title: NAMES[view.by.value], show: (row) => warned(row.name, ofEditors && row.unread && "seems to confirm unread") },
    ...Object.entries(FIGURES).map(([key, { title }]) => ({
      key, title, show: (row) => warned(shown(key, row), key === "risk" && !ofEditors && isOver(row) && "over the limit"),
    })),
  ];
  for (const column of columns) {
    column.heading = element("button", { id: `sort-${column.key}`, "data-sort": column.key }, column.title);
    column.sorted = view.sort.value === column.key && (view.order.value === "1" ? "ascending" : "descending");
  }
  const focused = document.activeElement?.dataset.sort, start = page * PAGE_ROWS, part = rows.slice(start, start + PAGE_ROWS);
  $("groups").replaceChildren(part.length ? table(columns, part) : "");
  if (focused) $(`sort-${focused}`)?.focus();
  const place = part.length ? `${whole(start + 1)} to ${whole(start + part.length)} of ${whole(rows.length)}` : "No rows.";
  if ($("place").textContent !== place) $("place").textContent = place;
  [$("previous").disabled, $("next").disabled] = [page === 0, page >= pages - 1];
}

export async function showActivity() {
  const asked = (last = call("GET", "activity")), found = await asked;
  if (asked !== last) return;
  groups = found.filter((each) => each.type === "group");
  for (const group of groups) group.text = [group.tenant, group.pair, group.domain, group.engine, group.user].join(" ").toLowerCase();
  if (!tenant()) $("tenants").replaceChildren(...[...new Set(groups.map((group) => group.tenant))].filter(Boolean).map((name) => new Option(name)));
  showTotals(found.filter((each) => each.type === "day"));
  arrange();
}

view.sort.append(new Option("Name", "name"), ...Object.entries(FIGURES).map(([key, { title }]) => new Option(title, key, false, key === "post_edits")));
$("view").addEventListener("input", () => ((page = 0), arrange()));
$("view").addEventListener("submit", (event) => event.preventDefault());
$("previous").addEventListener("click", () => showPage(page - 1));
$("next").addEventListener("click", () => showPage(page + 1));
$("groups").addEventListener("click", ({ target }) => {
  if (!target.dataset.sort) return;
  view.order.value = view.sort.value === target.dataset.sort ? -view.order.value : target.dataset.sort === "name" ? 1 : -1;
  [view.sort.value, page] = [target.dataset.sort, 0];
  arrange();
});
