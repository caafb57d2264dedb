const POLL_MS = 2000, MAX_POINTS = 300, MAX_STREAMS = 12;
const DECISIONS = { accept: "Accept", light_edit: "Light edit", full_edit: "Full edit" };
const $ = (id) => document.getElementById(id);
const points = (hter) => (100 * hter).toFixed(0);
const histories = new Map();
let scored;

async function call(path, event) {
  const token = $("token").value.trim();
  const response = await fetch(`v1/${path}`, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    ...(event && { method: "POST", body: JSON.stringify([event]) }),
  });
  $("token-field").hidden &&= response.status !== 401;
  const body = await response.json(), answer = event && response.ok ? body[0] : body;
  if (answer.error) throw new Error(answer.error);
  return answer;
}

function marked(mt, words) {
  const characters = [...mt], nodes = []; // the offsets count code points
  let end = 0;
  for (const word of words) {
    const node = document.createElement(word.tag === "BAD" ? "mark" : "span");
    Object.assign(node, { textContent: word.text, title: `${points(word.p_bad)}% likely to change` });
    nodes.push(characters.slice(end, word.start).join(""), node);
    end = word.end;
  }
  return nodes;
}

async function score(fields) {
  const segment = { ...fields, segment_id: `page-${crypto.getRandomValues(new Uint32Array(2)).join("-")}` };
  const prediction = await call("segments", segment), [low, high] = prediction.interval;
  scored = { segment, prediction };
  Object.assign($("decision"), { textContent: DECISIONS[prediction.decision], className: prediction.decision });
  $("score").textContent = `${points(prediction.hter)} edits in 100 words`;
  $("words").replaceChildren(...marked(segment.mt, prediction.words));
  $("details").textContent = [
    `80% likely between ${points(low)} and ${points(high)}`,
    `${points(prediction.p_no_edit)}% likely to need no edit`,
    `learned from ${prediction.learned_from} post-edits`,
    ...prediction.flags.map((flag) => `flag: ${flag}`),
  ].join(" · ");
  $("result").hidden = false;
}

function onSubmit(form, act) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    [button.disabled, $("error").hidden] = [true, true];
    try {
      await act(Object.fromEntries(new FormData(form)));
    } catch (error) {
      Object.assign($("error"), { textContent: error.message, hidden: false });
    }
    button.disabled = false;
  });
}

function streamRow(stream) {
  const { tenant, source_lang, target_lang, domain, user } = stream;
  const key = JSON.stringify([tenant, source_lang, target_lang, domain, user]);
  const history = [...(histories.get(key) ?? [stream]), stream].slice(-MAX_POINTS);
  histories.set(key, history);
  const row = $("stream").content.cloneNode(true), cells = row.querySelectorAll("td");
  row.querySelector("bdi").textContent = user;
  row.querySelector(".note").textContent = [tenant, `${source_lang}-${target_lang}`, domain].filter(Boolean).join(" · ");
  cells[1].textContent = stream.post_edits.toLocaleString("en");
  cells[2].textContent = (100 * stream.mae).toFixed(1);
  const top = Math.max(0.01, ...history.flatMap((each) => [each.mae, each.recent.adaptive]));
  for (const [name, error] of [["overall", (each) => each.mae], ["recent", (each) => each.recent.adaptive]]) {
    const line = history.map((each, n) => `${(140 * n) / (history.length - 1)},${40 - (40 * error(each)) / top}`);
    row.querySelector(`polyline.${name}`).setAttribute("points", line.join(" "));
  }
  return row;
}

async function showStreams() {
  try {
    const own = (stream) => Number(stream.user === $("segment").user.value);
    const streams = (await call("streams")).sort((a, b) => own(b) - own(a) || b.post_edits - a.post_edits);
    const hidden = streams.length - MAX_STREAMS;
    $("streams").replaceChildren(...streams.slice(0, MAX_STREAMS).map(streamRow));
    $("more").textContent = hidden > 0 ? `And ${hidden} smaller ones.` : streams.length ? "" : "No post-edits yet.";
  } catch (error) {
    $("more").textContent = error.message;
  }
}

for (const [name, value] of new URLSearchParams(location.search)) {
  const field = $("segment").elements.namedItem(name);
  if (field?.name) field.value = value;
}
onSubmit($("segment"), async (fields) => {
  await score(Object.fromEntries(Object.entries(fields).filter(([name, value]) => value || name === "mt")));
  [$("post-edit").post_edit.value, $("lesson").textContent] = [fields.mt, ""];
});
onSubmit($("post-edit"), async ({ post_edit }) => {
  const { segment, prediction } = scored;
  const label = await call("post-edits", { ...segment, post_edit, prediction_id: prediction.prediction_id });
  await score(segment);
  $("lesson").textContent =
    `You made ${points(label.hter)} edits in 100 words. ` +
    `The prediction went from ${points(prediction.hter)} to ${points(scored.prediction.hter)}.`;
  await showStreams();
});
for (;;) {
  if (!document.hidden) await showStreams();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
