// Calls to the service, with its failures in plain words. Addresses are relative, so any path prefix works.
import { $ } from "./parts.js";

const access = $("access").elements;
export const tenant = () => access.tenant.value.trim();
export const tenantName = () => (tenant() ? `the tenant “${tenant()}”` : access.token.value ? "your token's tenant" : "the default tenant");

/** `body` is a File, or something to send as JSON. Options that are empty are left out. */
export async function call(method, path, options = {}, body = undefined) {
  const token = access.token.value.trim();
  if (/[^ -~]/.test(token)) throw new Error("The API token holds a character that no token has. Paste it again.");
  const query = new URLSearchParams(Object.entries({ tenant: tenant(), ...options }).filter(([, value]) => value !== ""));
  const response = await fetch(`v1/${path}?${query}`, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body === undefined || body instanceof File ? body : JSON.stringify(body),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.status === 401) {
    $("token-field").hidden = false;
    throw new Error(`${token ? "That API token is not valid" : "This server needs an API token"}. Enter the one from your operator at the top of the page.`);
  }
  if (response?.status === 413) throw new Error("That is too large to send here. The liveqe command takes larger files.");
  if (!answer) throw new Error("The server does not answer. Check that it is running, and try again.");
  if (!response.ok) throw new Error(sentence(answer.error ?? "the server could not read this request"));
  return answer;
}

/** Sends one event, and returns its own answer. */
export async function send(path, event) {
  const [answer] = await call("POST", path, {}, [{ ...event, tenant: tenant() || null }]);
  if (answer.error ?? answer.ignored) throw new Error(sentence(answer.error ?? answer.ignored));
  return answer;
}

function sentence(text) {
  return text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/\.?$/, ".");
}
