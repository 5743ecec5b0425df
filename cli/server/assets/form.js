// The form for a claim, and the one for a token.

function claimForm(systems) {
  const claim = h("textarea", { id: "claim", rows: 2, dir: "auto", required: true, maxlength: 4000 });
  const source = h("textarea", { id: "source", rows: 3, dir: "auto" });
  const sourceField = field("", source);
  const fieldBoxes = h("div", { class: "controls" });
  const stop = h("button", { type: "button", id: "stop", hidden: true, click: () => pending.abort() }, "Stop");
  const status = h("span", { class: "faint", role: "status" });
  const result = h("div", { id: "result" });
  let system, pending, fieldInputs;

  function choose(name) {
    system = systems.find((system) => system.name === name);
    fieldInputs = (system.fields ?? []).map((name) => [name, h("input", { dir: "auto" })]);
    fill(fieldBoxes, fieldInputs.map(([name, input]) => field(name, input))).hidden = !fieldInputs.length;
    sourceField.hidden = !system.reads;
    source.required = !system.searches;
    sourceField.firstChild.textContent = "Article or evidence, with a blank line between documents" +
      (system.searches ? ". Leave it empty to search the corpus." : "");
  }

  async function check(event) {
    event.preventDefault();
    pending?.abort();
    const own = (pending = new AbortController()), asked = system, words = claim.value;
    const fields = Object.fromEntries(fieldInputs.map(([name, input]) => [name, input.value]));
    stop.hidden = false;
    status.textContent = "Working…";
    fill(result).ariaBusy = true;
    let answer, judged, error;
    try {
      answer = await ask(asked, words, fields, asked.reads ? source.value : "", own.signal);
      const judge = answer.summary && judgeOf(asked, systems);
      const summarized = { claim: words, fields, summary: answer.summary, trace: true };
      if (judge) judged = await call("v1/verify", { ...summarized, system: judge.name }, own.signal);
    } catch (thrown) {
      error = thrown;
    }
    if (pending !== own) return; // a later claim has taken over
    if (document.activeElement === stop) claim.focus();
    stop.hidden = true;
    status.textContent = own.signal.aborted ? "Stopped." : error ? "" : "Done.";
    fill(result, error && !own.signal.aborted && [failure(`No ${answer ? "verdict" : "answer"}: ${error.message}`), showCalls(error.calls)],
      answer && showAnswer(answer, asked.language, judged)).ariaBusy = false;
  }

  choose((systems.find((system) => system.searches) ?? systems[0]).name);
  const form = h("form", { class: "card", submit: check }, field("Claim", claim), fieldBoxes, sourceField,
    h("div", { class: "controls" },
      systems.length > 1 && menu("system", "System", systems.map(({ name }) => [name, name]), system.name, choose),
      h("button", { type: "submit", id: "check", class: "primary" }, "Check the claim"), stop, status));
  claim.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  return [form, result];
}

function tokenForm(retry) {
  const input = h("input", { id: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off" });
  const submit = (event) => {
    event.preventDefault();
    keepToken(input.value.trim());
    retry();
  };
  return h("form", { class: "card", submit }, token && failure("That is not the server's token."),
    h("div", { class: "controls" }, field("This server needs its token, which is in the address that it printed or in CLAIMGRID_TOKEN", input), h("button", { type: "submit", class: "primary" }, "Continue")));
}

function main() {
  const title = h("h1", null, "claimgrid"), content = h("main");
  document.body.prepend(h("header", null, title, h("p", { class: "faint" }, "Check a claim against evidence · ", h("a", { href: "openapi.json" }, "API"))), content);
  async function start() {
    try {
      const { name, systems } = await call("v1/systems");
      fill(title, named(name));
      document.title = `${name} · claimgrid`;
      fill(content, claimForm(systems));
    } catch (error) {
      fill(content, error.status === 401 ? tokenForm(start) : failure(error.message));
    }
    content.querySelector("textarea, input")?.focus();
  }
  takeTokenFromAddress();
  start();
}
