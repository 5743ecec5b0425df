// One cell's items as a list.

function cellMenu(id, label, among, chosen, change) {
  const select = h("select", { id, change: () => change(select.value) },
    [...Map.groupBy(among, (cell) => cell.group)].map(([group, members]) => h("optgroup", { label: group },
      members.map((cell) => h("option", { value: cell.id, selected: cell === chosen },
        groups.size > 1 ? `${group}: ${cell.label}` : cell.label)))));
  return field(label, select);
}

/** Says which of a cell's items the page lacks, if any. */
async function omissionNotice(cell) {
  const { listed, whole } = await heldCounts(cell);
  if (listed >= cell.items && whole >= cell.items) return null;
  return h("p", { class: "notice omission" }, "Of the ", count(cell.items), " items of ", named(cell.label),
    `, this page lists ${listed >= cell.items ? "all" : `the first ${count(listed)}`} `,
    `and holds the whole records of the first ${count(whole)}. `,
    "The scores cover every item, and every record is in ", h("code", null, itemsFile(cell)), ".");
}

function showAnswer(row, language) {
  return [
    row.failure && [badge(row.failure, "bad"), " "],
    row.label && badge(row.label, "right" in row ? (row.right ? "good" : "bad") : "faint"), row.answer && text(row.answer, language),
  ];
}

/** Returns the columns that say what an item is. Its id links to its whole record in the cells that target names. */
function inputColumns(cell, rows, rowOf, target) {
  return [
    { head: "Item", class: "id", value: (row) => rowOf(row).id,
      show: (row) => link("item", { ...target, id: rowOf(row).id }, named(rowOf(row).id || "(no id)")) },
    { head: "Input", class: "wide", value: (row) => rowOf(row).input, show: (row) => text(rowOf(row).input ?? "–", cell.language) },
    rows.some((row) => row.gold || row.goldLabel) && {
      head: "Gold", class: rows.some((row) => row.gold) && "wide", value: (row) => rowOf(row).goldLabel ?? rowOf(row).gold,
      show: (row) => [rowOf(row).goldLabel && badge(rowOf(row).goldLabel), text(rowOf(row).gold, cell.language)],
    },
  ].filter(Boolean);
}

function answerColumn(head, cell, rows, rowOf) {
  return {
    head, class: rows.some((row) => row.answer) && "wide",
    value: (row) => rowOf(row).failure ?? rowOf(row).label ?? rowOf(row).answer, show: (row) => showAnswer(rowOf(row), cell.language),
  };
}

/** Returns the texts of a row that a search looks in. */
function searchedTexts(row) {
  return [row.id, row.input, row.gold, row.goldLabel, row.answer, row.label, row.failure];
}

function settingsOf(cell) {
  return new Map(Object.entries(cell.params ?? {}).map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]));
}

async function itemsView(query) {
  const cell = cellsByID.get(query.cell) ?? cells.find((cell) => !cell.baseline) ?? cells[0];
  if (!cell) return notice("These results have no cells.");
  const rows = await rowsOf(cell), state = stateOf(`items ${cell.id}`);
  const kinds = { all: () => true, failed: (row) => row.failure };
  if (rows.some((row) => "right" in row)) kinds["wrong label"] = (row) => row.right === false;
  const chosen = () => {
    const matches = matcher(state.search);
    return rows.filter((row) => kinds[state.kind](row) && matches(...searchedTexts(row)));
  };
  const update = () => list.list(chosen());
  const controls = h("div", { class: "controls" },
    cellMenu("cell", "Cell", cells, cell, (id) => go("items", { cell: id })),
    searchBox(state, update), filterMenu(state, "kind", "Items", optionsOf(Object.keys(kinds)), update),
    groups.get(cell.group).length > 1 && link("compare", { b: cell.id }, "Compare with another cell"));
  const list = table("Items", [
    ...inputColumns(cell, rows, (row) => row, { cell: cell.id }),
    answerColumn("Answer", cell, rows, (row) => row),
    ...measuresOf(rows).map(({ name, of }) => ({ head: name, number: true, value: of, show: (row) => score(of(row)) })),
  ], chosen(), { state, size: 50 });
  return [
    controls, warningsOf(cell).map((warning) => notice(named(warning))), await omissionNotice(cell), list,
    h("h2", null, "Settings"), plainTable("Settings", ["Key", "Value"], [["id", cell.id], ...settingsOf(cell)]),
  ];
}
