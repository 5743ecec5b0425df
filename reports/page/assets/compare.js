// Two cells side by side, with the items on which they differ.

/** Returns the cells asked for, or else the best of a group and the next best. Both are on the same items. */
function pairOf(query) {
  const comparable = cells.filter((cell) => groups.get(cell.group).length > 1);
  const value = (cell) => estimate(cell, metrics[0])?.value ?? -1;
  const best = (group, except) => groups.get(group).filter((cell) => cell !== except).reduce((p, q) => (value(q) > value(p) ? q : p));
  if (!comparable.length) return {};
  const b = comparable.find((cell) => cell.id === query.b) ?? best(comparable[0].group);
  const a = groups.get(b.group).find((cell) => cell.id === query.a && cell !== b) ?? best(b.group, b);
  return { a, b, comparable };
}

function overview(a, b) {
  const shared = metrics.filter((metric) => estimate(a, metric) && estimate(b, metric));
  const difference = (metric) => b.metrics[metric].value - a.metrics[metric].value;
  const [ofA, ofB] = [a, b].map(settingsOf);
  const differing = [...new Set([...ofA.keys(), ...ofB.keys()])].filter((key) => ofA.get(key) !== ofB.get(key)).sort();
  return h("div", { class: "columns" },
    shared.length > 0 && table("Scores of A and B", [
      { head: "Metric", value: (metric) => metric },
      { head: "A", number: true, show: (metric) => showEstimate(a.metrics[metric]) },
      { head: "B", number: true, show: (metric) => showEstimate(b.metrics[metric]) },
      { head: "B − A", number: true, value: difference, show: (metric) => signed(difference(metric)) },
    ], shared),
    differing.length > 0 && h("details", { class: "card", open: differing.length <= 4 },
      h("summary", null, `Settings that differ (${differing.length})`),
      plainTable("Settings that differ", ["Key", "A", "B"],
        differing.map((key) => [key, ofA.get(key) ?? "–", ofB.get(key) ?? "–"]))));
}

async function compareView(query) {
  const { a, b, comparable } = pairOf(query);
  if (!a) return notice("No two cells ran on the same dataset and split.");
  const [rowsA, rowsB] = await Promise.all([rowsOf(a), rowsOf(b)]);
  const byID = new Map(rowsB.map((row) => [row.id, row]));
  const pairs = rowsA.filter((row) => byID.has(row.id)).map((row) => ({ a: row, b: byID.get(row.id) }));
  const measures = measuresOf(rowsA);
  if (!measures.length) measures.push({ name: "answered", of: (row) => Number(!row.failure) });

  const state = stateOf(`compare ${a.id} ${b.id}`), tally = h("p", { id: "tally", role: "status" });
  const measure = (row) => measures.find(({ name }) => name === state.measure).of(row);
  const change = (pair) => (measure(pair.a) == null || measure(pair.b) == null ? undefined : measure(pair.b) - measure(pair.a));
  const kinds = {
    flipped: (pair) => Boolean(change(pair)), "B better": (pair) => change(pair) > 0, "A better": (pair) => change(pair) < 0,
    tied: (pair) => change(pair) === 0, all: () => true,
  };
  const chosen = () => {
    const number = (kind) => h("strong", null, count(pairs.filter(kinds[kind]).length)), matches = matcher(state.search);
    fill(tally, "By ", named(state.measure), ", B is better on ", number("B better"), " items, A on ", number("A better"),
      ", and ", number("tied"), " are tied",
      pairs.length < a.items && `, among the first ${count(pairs.length)} of ${count(a.items)}`, ". ",
      h("span", { class: "faint" }, h("code", null, "claimgrid compare"), " tests whether the difference is more than chance."));
    return pairs.filter((pair) => kinds[state.kind](pair) && matches(...searchedTexts(pair.a), ...searchedTexts(pair.b)))
      .sort((p, q) => Math.abs(change(q) ?? 0) - Math.abs(change(p) ?? 0));
  };
  const update = () => list.list(chosen());
  const controls = h("div", { class: "controls" }, searchBox(state, update),
    filterMenu(state, "kind", "Items", optionsOf(Object.keys(kinds)), update),
    filterMenu(state, "measure", "By", optionsOf(measures.map(({ name }) => name)), update));
  const list = table("Items of A and B", [
    ...inputColumns(a, rowsA, (pair) => pair.a, { cell: a.id, other: b.id }),
    answerColumn("A", a, rowsA, (pair) => pair.a), answerColumn("B", b, rowsB, (pair) => pair.b),
    { head: "B − A", number: true, value: change,
      show: (pair) => (change(pair) == null ? undefined : [
        h("span", { class: change(pair) > 0 ? "good" : change(pair) < 0 && "bad" }, signed(change(pair))),
        h("div", { class: "faint small" }, `${measure(pair.a).toFixed(2)} → ${measure(pair.b).toFixed(2)}`)]) },
  ], chosen(), { state, size: 50 });
  return [
    h("div", { class: "controls" },
      cellMenu("a", "A", groups.get(b.group).filter((cell) => cell !== b), a, (id) => go("compare", { a: id, b: b.id })),
      cellMenu("b", "B", comparable, b, (id) => go("compare", { a: id === a.id ? b.id : a.id, b: id }))),
    [a, b].map((cell) => cell.incomplete && notice(named(cell.label), " is incomplete: ", named(cell.incomplete))),
    overview(a, b), h("h2", null, "Items"), await omissionNotice(a), await omissionNotice(b), controls, tally, list,
  ];
}
