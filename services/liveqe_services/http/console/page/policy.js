// Shows a tenant's policy, previews another risk, and changes it.
import { call, tenantName } from "./api.js";
import { $, confirmed, element, onSubmit, report, share, table, whole } from "./parts.js";

const SHARES = ["risk", "max_hter", "full_edit_above", "audit"];
const form = $("limits"), fields = form.elements;
const tidy = (number) => Number(number.toPrecision(10));
let last;

/** A field's default is what is in force, so only what the user has changed is sent. */
function fill(policy) {
  for (const name of SHARES) fields[name].defaultValue = tidy(100 * policy[name]);
  fields.overrides.defaultValue = policy.overrides.length ? JSON.stringify(policy.overrides, (_, value) => value ?? undefined) : "";
  form.reset();
}

async function preview() {
  if (!fields.risk.validity.valid) return;
  const risk = fields.risk.value, asked = (last = call("GET", "policy/preview", { risk: tidy(risk / 100) })), found = await asked;
  if (asked !== last) return;
  const columns = [
    { title: "Language pair", show: (each) => each.pair },
    { title: "Would have been accepted", show: (each) => share(each.accepted_share) },
    { title: "Real error rate", show: (each) => share(each.error_rate) },
    { title: "Post-edits behind this", show: (each) => whole(each.post_edits) },
  ];
  const note = found.length ? `An estimate for a risk of ${risk}% lately, at the limit in force and without overrides:` : "There are no post-edits yet to estimate from.";
  $("preview").replaceChildren(element("p", { class: "note" }, note), found.length ? table(columns, found.sort((a, b) => b.post_edits - a.post_edits)) : "");
}

export function showPolicy() {
  return report(form, async () => {
    fill(await call("GET", "policy"));
    await preview();
  });
}

function changeOf(name) {
  if (name !== "overrides") return tidy(fields[name].value / 100);
  try {
    return JSON.parse(fields.overrides.value.trim() || "[]");
  } catch {
    throw new Error(`The overrides are not JSON. Write them like this: ${fields.overrides.placeholder}`);
  }
}

fields.risk.addEventListener("input", () => report(form, preview));
onSubmit(form, async () => {
  const changed = [...SHARES, "overrides"].filter((name) => fields[name].value !== fields[name].defaultValue);
  if (!changed.length) return "Nothing has been changed.";
  const changes = Object.fromEntries(changed.map((name) => [name, changeOf(name)]));
  if (!(await confirmed(`Change the policy of ${tenantName()} for all new segments?`))) return;
  fill(await call("PUT", "policy", {}, changes));
  await preview();
  return "The new policy is in force.";
});
