// Calls to the server. The token is kept only for as long as the tab is open.

let token = sessionStorage.getItem("token") ?? "";

function keepToken(text) {
  token = text;
  sessionStorage.setItem("token", token);
}

/** Takes the token from the address that the server printed, and leaves it out of the address bar. */
function takeTokenFromAddress() {
  const given = new URLSearchParams(location.search).get("token");
  if (!given) return;
  keepToken(given);
  history.replaceState(null, "", location.pathname);
}

/** Returns a route's answer, or throws its error. The path is relative, so a proxy may add a prefix. */
async function call(path, body, signal) {
  const headers = { ...(body && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  throw Object.assign(new Error(answer.error?.message ?? `the server answered ${response.status}`), { calls: answer.error?.calls, status: response.status });
}

/** Asks a system about a claim. Paragraphs of the source are separate documents. */
function ask(system, claim, fields, source, signal) {
  const evidence = source.split(/\n\s*\n/).map((paragraph) => paragraph.trim()).filter(Boolean);
  const route = !system.summarizes ? "verify" : evidence.length ? "summarize" : "retrieve-and-summarize";
  return call(`v1/${route}`, { claim, fields, system: system.name, trace: true, evidence: evidence.length ? evidence : undefined }, signal);
}

/** Returns a system that can give the verdict which another's summaries lack. */
function judgeOf(system, systems) {
  return system.verifies ? undefined : systems.find((other) => other.judges && other.dataset === system.dataset);
}
