// A table that sorts and shows a page of rows at a time.

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Makes a table. A column has a head, a function `value` of a row to sort by, and
 * perhaps a function `show`; `number` sets it flush right. The sorting and the
 * page are kept in `state`. The result's `list` method replaces the rows.
 */
function table(label, columns, rows, { state = {}, size = 200 } = {}) {
  const body = h("tbody");
  const range = h("span", { class: "faint", role: "status" });
  const pageButton = (name, step) => h("button", { type: "button", click: () => turnPage(step) }, name);
  const previous = pageButton("Previous", -1), next = pageButton("Next", 1);
  const pager = h("div", { class: "pager" }, previous, next, range);
  const classOf = (column) => (column.number ? "number" : column.class);
  const heads = columns.map((column, i) => h("th", { scope: "col", class: classOf(column) },
    column.value ? h("button", { type: "button", click: () => sortBy(i) }, named(column.head)) : column.head));
  let sorted;

  function turnPage(step) {
    state.page += step;
    draw();
  }

  function sortBy(i) {
    state.descending = state.column === i ? !state.descending : Boolean(columns[i].number);
    state.column = i;
    state.page = 0;
    sort();
  }

  function sort() {
    const value = columns[state.column]?.value;
    const sign = state.descending ? -1 : 1;
    sorted = !value ? rows : rows.map((row) => [value(row), row]).sort(([a], [b]) => {
      if (a == null || b == null) return (a == null) - (b == null); // gaps come last either way
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    }).map(([, row]) => row);
    heads.forEach((head, i) => {
      head.ariaSort = i !== state.column ? null : state.descending ? "descending" : "ascending";
    });
    draw();
  }

  function draw() {
    const last = Math.max(0, Math.ceil(sorted.length / size) - 1);
    state.page = Math.max(0, Math.min(state.page ?? 0, last));
    const from = state.page * size, shown = sorted.slice(from, from + size);
    fill(body, shown.map((row) => h("tr", null, columns.map((column) =>
      h("td", { class: classOf(column) }, (column.show ?? column.value)(row) ?? "–")))));
    if (!shown.length) fill(body, h("tr", null, h("td", { colspan: columns.length, class: "faint" }, "Nothing matches.")));
    range.textContent = `${count(from + 1)}–${count(from + shown.length)} of ${count(sorted.length)}`;
    pager.hidden = last === 0;
    previous.ariaDisabled = state.page === 0;
    next.ariaDisabled = state.page === last;
  }

  sort();
  const element = h("div", { "data-table": label },
    h("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label },
      h("table", null, h("thead", null, h("tr", null, heads)), body)),
    pager);
  element.list = (listed) => {
    rows = listed;
    state.page = 0;
    sort();
  };
  return element;
}

/** Makes a table of values under their heads. Each row is a list. */
function plainTable(label, heads, rows) {
  return table(label, heads.map((head, i) => {
    const number = rows.some((row) => typeof row[i] === "number");
    return { head, number, value: (row) => row[i], show: (row) => (number ? row[i]?.toLocaleString("en") : text(row[i])) };
  }), rows);
}

/** Returns words as a search compares them, whatever their case or their Unicode form. */
function searchForm(words) {
  return words.normalize("NFKC").toLowerCase();
}

/** Returns a test of whether some texts hold every word of a search. */
function matcher(search) {
  const words = searchForm(search ?? "").split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length ? searchForm(texts.join(" ")) : "";
    return words.every((word) => all.includes(word));
  };
}

/** Makes a search box that keeps its words in state.search. */
function searchBox(state, change) {
  const input = h("input", { type: "search", id: "search", dir: "auto", value: state.search });
  input.addEventListener("input", () => {
    state.search = input.value;
    change();
  });
  return field("Search", input);
}

/** Makes a menu that keeps its choice in state[key]. The first option is the default. */
function filterMenu(state, key, label, options, change) {
  if (!options.some(([value]) => value === state[key])) state[key] = options[0][0];
  return menu(key, label, options, state[key], (value) => {
    state[key] = value;
    change();
  });
}

function optionsOf(values) {
  return [...new Set(values)].map((value) => [value, value]);
}
