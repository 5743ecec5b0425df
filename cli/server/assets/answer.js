// An answer: the verdict, the argument and the evidence.

function showCalls(calls) {
  return calls?.length > 0 && h("details", { class: "card" }, h("summary", null, `Model calls (${calls.length})`), calls.map((call) => callEntry(call, false)));
}

/** Shows an answer, with the verdict of `judged` if another system gave it. */
function showAnswer(answer, language, judged) {
  const { verdict, system } = judged ?? answer;
  return [
    verdict && h("section", { class: "card" }, h("h3", null, "Verdict"), h("div", { id: "verdict" }, named(verdict)),
      h("div", { class: "faint small" }, "By ", named(system), ". It is a model's judgment: check it against the evidence.")),
    [...answer.warnings, ...(judged?.warnings ?? [])].map((warning) => notice(named(warning))),
    // As an image, the graph can run no script whatever it holds.
    answer.graph && h("section", { class: "card" }, h("h2", null, "Argument graph"),
      h("img", { id: "graph", src: `data:image/svg+xml,${encodeURIComponent(answer.graph)}`, alt: "The premises below, each with an arrow to the claim" })),
    h("div", { class: "columns" },
      answer.premises.length > 0
        ? h("section", { class: "card" }, h("h2", null, "Premises"), answer.premises.map((premise) => premiseEntry(premise, language)))
        : answer.summary && h("section", { class: "card", id: "summary" }, h("h2", null, "Summary"), text(answer.summary, language)),
      h("section", { class: "card" }, h("h2", null, "Evidence"),
        answer.evidence.length ? answer.evidence.map((passage) => passageEntry(passage, language)) : h("p", { class: "faint" }, "The system read none."))),
    showCalls([...(answer.calls ?? []), ...(judged?.calls ?? [])]),
  ];
}
