import { showActivity } from "./activity.js";
import "./files.js";
import { $, onSubmit, report } from "./parts.js";
import { showPolicy } from "./policy.js";
import "./trying.js";

const POLL_MS = 10_000;
const access = $("access");

/** Nothing of the tenant before stays on screen. */
async function showTenant() {
  for (const id of ["totals", "charts", "groups", "result", "preview", "quote", "proposals"]) $(id).replaceChildren();
  await Promise.all([showActivity(), showPolicy()]);
}

access.elements.tenant.value = new URLSearchParams(location.search).get("tenant") ?? "";
access.addEventListener("change", () => report(access, showTenant));
onSubmit(access, showTenant);
await report(access, showTenant);
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  if (!document.hidden) await report(access, showActivity);
}
