// One item's whole record, in one cell or in two side by side.

function showGold(gold, language) {
  const judged = Object.entries(gold.relevance ?? {});
  return [
    gold.label && badge(gold.label), gold.text && text(gold.text, language),
    judged.length > 0 && h("div", { class: "small" }, "Judged documents: ",
      judged.map(([id, grade], i) => [i > 0 && ", ", named(id), ` (${grade})`])),
    ...(gold.evidence_groups ?? []).map((group) => h("div", { class: "small" }, "Enough as evidence: ", named(group.join(" + ")))),
    ...(gold.documents ?? []).map((verdict) => verdictEntry(verdict, verdict.rationales)),
    ...(gold.questions ?? []).map((question) => questionEntry(question.question, question.answers ?? [], language)),
  ].filter(Boolean);
}

/** Shows the side that a document takes, with each set of sentences that shows it. */
function verdictEntry(verdict, rationales, tone) {
  const sentences = rationales.filter((set) => set?.length).map((set) => set.join(" + ")).join(", or ");
  return h("div", { class: "entry verdict" }, named(verdict.id), " ", badge(verdict.label, tone), sentences && ` sentences ${sentences}`);
}

function predictedVerdict(verdict, gold) {
  const right = gold.documents?.some((other) => other.id === verdict.id && other.label === verdict.label);
  return verdictEntry(verdict, [verdict.sentences], !gold.label ? "faint" : right ? "good" : "bad");
}

function questionEntry(question, answers, language, url) {
  return h("div", { class: "entry asked" }, question && h("strong", null, text(question, language)),
    answers.filter(Boolean).map((answer) => text(answer, language)), url && h("div", { class: "small faint" }, named(url)));
}

function showRanking(ranking, relevance) {
  return h("ol", null, ranking.map((hit) => h("li", null, named(hit.id),
    h("span", { class: "faint small" }, ` ${hit.score.toPrecision(5)} `),
    relevance?.[hit.id] > 0 && badge("relevant", "good"))));
}

function exampleEntry(example, language) {
  return h("div", { class: "entry example" },
    h("div", { class: "small faint" }, named(example.id), ` · score ${example.score.toPrecision(4)}`), text(example.text, language),
    h("div", { class: "small faint" }, "its answer"), text(example.answer, language));
}

function recordCard(cell, row, record) {
  const heading = h("h2", null, cellLink(cell));
  if (!record) {
    return h("section", { class: "card" }, heading, row && showAnswer(row, cell.language),
      notice("This page does not hold the item's whole record. ", row ? `It is on line ${count(row.position + 1)} of ` : "Look for it in ",
        h("code", null, itemsFile(cell)), "."));
  }
  const { prediction = {}, gold = {} } = record, language = cell.language;
  const facts = [
    ...Object.entries(record.scores ?? {}).map(([metric, value]) => `${metric} ${score(value)}`),
    ...Object.entries(record.counts ?? {}).map(([name, n]) => `${name}: ${n}`),
    record.fold && `fold ${record.fold}`, record.slice,
  ].filter(Boolean);
  return h("section", { class: "card" }, heading, h("div", null, facts.map((fact) => [badge(fact), " "])),
    record.status !== "ok" && failure(`${record.status}: ${record.error ?? ""}`),
    record.warnings?.map((warning) => notice(named(warning))),
    section("Answer", [
      prediction.label && badge(prediction.label, !gold.label ? "faint" : prediction.label === gold.label ? "good" : "bad"),
      prediction.text && text(prediction.text, language), prediction.ranking && showRanking(prediction.ranking, gold.relevance),
    ].filter(Boolean)),
    section("Verdicts on documents", prediction.documents?.map((verdict) => predictedVerdict(verdict, gold))),
    section("Questions and answers", prediction.questions?.map((q) => questionEntry(q.question, [q.answer], language, q.url))),
    section("Premises", prediction.premises?.map((premise) => premiseEntry(premise, language))),
    section("Notes", record.notes?.map((note) => [h("div", { class: "small faint" }, note.name), text(note.text, language)])),
    section("Examples", record.examples?.map((example) => exampleEntry(example, language))),
    section("Evidence", record.evidence?.map((passage) => passageEntry(passage, language))),
    section("Model calls", record.steps?.map((call, i) => callEntry(call, i === record.steps.length - 1))),
    section("Calls that scored it", record.checks?.map((call) => callEntry(call, false))));
}

async function itemView(query) {
  const shown = [query.cell, query.other].map((id) => cellsByID.get(id)).filter(Boolean);
  const sides = await Promise.all(shown.map(async (cell) => {
    const rows = await rowsOf(cell), row = rows.find((row) => row.id === query.id);
    return { cell, rows, row, record: row && (await recordOf(cell, row.position)) };
  }));
  const { cell, rows, row } = sides.find((side) => side.row) ?? {};
  if (!row) return notice("This page has no such item.");
  const record = sides.find((side) => side.record)?.record;
  const neighbour = (name, step) => rows[row.position + step] && link("item", { ...query, id: rows[row.position + step].id }, name);
  return [
    h("div", { class: "controls" },
      shown.length > 1
        ? link("compare", { a: query.cell, b: query.other }, "Back to the comparison")
        : link("items", { cell: cell.id }, "Back to the list"),
      neighbour("Previous item", -1), neighbour("Next item", 1)),
    h("section", { class: "card question" }, h("h2", null, "Item ", named(row.id), " of ", named(cell.group)),
      section("Input", [text(record?.input ?? row.input, cell.language)]),
      section("Fields", Object.entries({ ...record?.slice_values, ...record?.fields }).map(([name, value]) =>
        h("div", { class: "small" }, named(name), ": ", named([value].flat().join(", ") || "–")))),
      section("Gold", showGold(record?.gold ?? { label: row.goldLabel, text: row.gold }, cell.language))),
    h("div", { class: "columns" }, sides.map((side) => recordCard(side.cell, side.row, side.record))),
  ];
}
