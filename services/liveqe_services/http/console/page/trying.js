// Scores the segment on screen, and teaches its post-edit.
import { showActivity } from "./activity.js";
import { call, send, tenantName } from "./api.js";
import { $, confirmed, element, isolated, onSubmit, points, report, share, whole } from "./parts.js";

const DECISIONS = { accept: "Accept", light_edit: "Light edit", full_edit: "Full edit" };
const TAG = /<\/?\w[^<>]*>|\{\{[^{}]*\}\}|[$%]?\{[^{}\s]*\}|\{\w+>|<\w+\}|%(?:\d+\$|\(\w+\))?[\d.]*[sdifu@]|\w+:\/\/\S+/g;
const fields = $("segment").elements, postEdit = $("lesson").elements.post_edit;
let typed = false; // until the user writes a post-edit, it follows the MT

/** `marks` has each class's spans, which count code points. A tag keeps its own direction. */
function marked(label, text, field, marks = {}) {
  const letters = [...text], count = (units) => [...text.slice(0, units)].length;
  const tag = [...text.matchAll(TAG)].map((found) => ({ start: count(found.index), end: count(found.index + found[0].length) }));
  const spans = Object.entries({ ...marks, tag });
  const cuts = [...new Set([0, letters.length, ...spans.flatMap(([, own]) => own.flatMap((span) => [span.start, span.end]))])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, n) => {
    const names = spans.filter(([, own]) => own.some((span) => span.start <= cuts[n] && end <= span.end)).map(([name]) => name);
    const isTag = names.includes("tag");
    return element(isTag ? "bdi" : "span", { class: names.join(" "), dir: isTag && "ltr" }, letters.slice(cuts[n], end).join(""));
  });
  return [element("dt", {}, label), element("dd", { lang: field.lang, dir: field.dir }, ...pieces)];
}

function show(segment, prediction) {
  const { decision, hter, interval, reasons, words, suggested, suggestions } = prediction;
  const named = (side) => reasons.filter((reason) => reason.side === side && reason.end > reason.start);
  const fix = ({ start, end, text, p }) => {
    const old = [...segment.mt].slice(start, end).join("").trim(), quoted = (words) => ["“", isolated(words.trim()), "”"];
    const change = !old ? ["Add ", ...quoted(text)] : !text.trim() ? ["Delete ", ...quoted(old)] : ["Change ", ...quoted(old), " to ", ...quoted(text)];
    return element("li", {}, ...change, ` (${share(p)} likely).`);
  };
  $("result").replaceChildren(
    element("p", { class: "verdict" }, element("b", { class: decision }, DECISIONS[decision]), ` ${points(hter)} edits in 100 words`),
    element("p", { class: "note" }, `Likely between ${points(interval[0])} and ${points(interval[1])}, and about ${whole(prediction.seconds)} s of work. ` +
      `The model has learned from ${whole(prediction.learned_from)} post-edits.`),
    element("dl", {},
      ...marked("Source", segment.source, fields.source, { edited: named("source") }),
      ...marked("MT", segment.mt, fields.mt, { predicted: words.filter((word) => word.tag === "BAD"), edited: named("mt") }),
      ...(suggested === null ? [] : marked("Suggested", suggested, fields.mt))),
    element("ul", { "aria-label": "Reasons and suggestions" }, ...reasons.map((reason) => element("li", {}, reason.message)), ...suggestions.map(fix)),
  );
}

/** Sets the direction of each box from its language, and refuses a code that would start an empty model. */
async function checkLanguages() {
  for (const [name, ...boxes] of [["source_lang", fields.source], ["target_lang", fields.mt, postEdit]]) {
    const tag = fields[name].value.trim(), found = await call("GET", `languages/${encodeURIComponent(tag.replace(/^\.*$|\//g, "?"))}`);
    if (found.doubt) throw new Error(found.doubt);
    for (const box of boxes) Object.assign(box, { dir: found.direction, lang: tag });
  }
}

/** The id never changes, so the service knows a post-edit that is taught again, and counts it once. */
async function onScreen() {
  const given = [...new FormData($("segment"))].filter(([name, value]) => value || name === "mt");
  await checkLanguages();
  return { ...Object.fromEntries(given), segment_id: "console", document: "console" };
}

onSubmit($("segment"), async () => {
  const segment = await onScreen();
  show(segment, await send("score", segment));
});
onSubmit($("lesson"), async () => {
  if (!$("segment").reportValidity()) return;
  const segment = await onScreen(), user = segment.user ?? "console", text = postEdit.value;
  const warning = !text.trim() ? "The post-edit is empty, which says that the whole translation should be deleted. "
    : text === segment.mt ? "The post-edit is the MT unchanged, which approves it. " : "";
  if (!(await confirmed(`${warning}Teach this to the real model of ${tenantName()}, as the editor “${user}”? It changes later predictions.`))) return;
  const label = await send("post-edits", { ...segment, user, post_edit: text });
  show(segment, await send("score", segment));
  await showActivity();
  return `Taught: you made ${points(label.hter)} edits in 100 words. The prediction above is the new one.`;
});
for (const name of ["source_lang", "target_lang"]) fields[name].addEventListener("change", () => report($("segment"), checkLanguages));
postEdit.addEventListener("input", () => (typed = true));
$("segment").addEventListener("input", () => {
  $("result").replaceChildren();
  if (!typed) postEdit.value = fields.mt.value;
});
for (const [name, value] of new URLSearchParams(location.search)) if (fields.namedItem(name)?.name) fields[name].value = value;
postEdit.value = fields.mt.value;
