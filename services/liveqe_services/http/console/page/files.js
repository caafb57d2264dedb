// Jobs, glossaries, memories and proposed terms.
import { call, tenantName } from "./api.js";
import { $, card, confirmed, decimal, element, isolated, onSubmit, table, whole } from "./parts.js";

function download(label, name, content) {
  return element("a", { class: "button", download: name, href: URL.createObjectURL(new Blob([content])) }, label);
}

onSubmit($("upload-job"), async ({ file, ...options }) => {
  for (const link of $("quote").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  $("quote").replaceChildren();
  const answer = await call("POST", "jobs", { name: file.name, ...options }, file), { total, decisions, run } = answer.quote;
  const money = (cost) => `${decimal(cost)} ${run.currency}`.trim();
  $("quote").replaceChildren(
    element("div", { class: "cards" },
      card(whole(total.words_to_edit), "words to edit", `of ${whole(total.words)}`),
      card(whole(decisions.accept.segments), "segments accepted", `of ${whole(total.segments)}, without repeats`),
      card(decimal(total.hours), "expected hours", `likely between ${total.hours_range.map(decimal).join(" and ")}`),
      total.cost === null ? "" : card(money(total.cost), "cost", `${money(total.cost_editing_everything)} if all is edited`)),
    element("p", {},
      download("Save the marked file", `scored-${file.name}`, Uint8Array.from(atob(answer.file), (letter) => letter.charCodeAt())), " ",
      download("Save the quote", "quote.html", answer.page)),
  );
  return answer.summary.join("\n");
});

onSubmit($("upload-glossary"), async ({ file, domain }) => {
  if (!(await confirmed(`Replace the glossary of ${tenantName()}${domain && ` for “${domain}”`} with ${file.name}?`))) return;
  const { entries, languages } = await call("PUT", "glossary", { domain }, file);
  return `The glossary is in force. Entries: ${whole(entries)}, in ${languages.join(", ")}.`;
});

onSubmit($("upload-memory"), async ({ file, pair }) => {
  if (!(await confirmed(`Teach ${file.name} to the real model of ${tenantName()}?`))) return;
  const { learned, summary } = await call("POST", "memory/file", { name: file.name, pair }, file);
  return [`Pairs learned: ${whole(learned)}.`, ...summary].join("\n");
});

onSubmit($("propose"), async (pair) => {
  const found = await call("GET", "glossary/proposals", pair);
  const term = (title, key) => ({ title, kind: "term", show: (each) => isolated(each[key]) });
  const columns = [term("Source term", "source"), term("The MT wrote", "mt"), term("Editors wrote", "target"), { title: "Times", show: (each) => whole(each.made) }];
  $("proposals").replaceChildren(found.length ? table(columns, found) : "");
  return found.length ? "" : "Editors have not corrected any term often enough yet.";
});

for (const zone of document.querySelectorAll(".drop")) {
  zone.addEventListener("dragover", (event) => event.preventDefault());
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.control.files = event.dataTransfer.files;
    zone.control.form.requestSubmit();
  });
}
