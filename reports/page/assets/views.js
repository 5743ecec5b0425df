// The address after "#" names the view, so links, Back and bookmarks all work.

const views = new Map([
  ["scores", { title: "Scores", draw: scoresView }],
  ["slices", { title: fieldSlices.length > 0 && "Slices", draw: slicesView }],
  ["plots", { title: "Plots", draw: plotsView }],
  ["cost", { title: "Cost", draw: costView }],
  ["compare", { title: "Compare", draw: compareView }],
  ["items", { title: "Items", draw: itemsView }],
  ["item", { under: "items", draw: itemView }],
  ["provenance", { title: "Provenance", draw: provenanceView }],
]);

function address(view, query) {
  return `#${view}${query ? `?${new URLSearchParams(query)}` : ""}`;
}

function link(view, query, ...children) {
  return h("a", { href: address(view, query) }, children);
}

function go(view, query) {
  location.hash = address(view, query);
}

const states = new Map();

/** Returns the filters and sorting of a view, which last while the page is open. */
function stateOf(key) {
  if (!states.has(key)) states.set(key, {});
  return states.get(key);
}

function main() {
  const tabs = new Map([...views].filter(([, view]) => view.title).map(([name, view]) => [name, link(name, null, view.title)]));
  const content = h("main", { tabindex: -1 });
  const limit = cells.reduce((limit, cell) => Math.max(limit, cell.limit ?? 0), summary.limit ?? 0);
  const failed = cells.reduce((sum, cell) => sum + cell.failed, 0);
  document.body.prepend(
    h("header", null, h("h1", null, named(summary.name)),
      h("p", { class: "faint" },
        [summary.task, `${count(cells.length)} ${cells.length === 1 ? "cell" : "cells"}`].filter(Boolean).join(" · "), " ",
        failed > 0 && badge(`${count(failed)} failed ${failed === 1 ? "item" : "items"}`, "bad"),
        summary.shard && badge(`shard ${summary.shard.index} of ${summary.shard.count}`, "caution"),
        limit > 0 && badge(`cut by --limit ${limit}: only the first items of each split were run`, "caution")),
      h("nav", { "aria-label": "Views" }, [...tabs.values()])),
    content);

  async function show(event) {
    const hash = location.hash, [name, query] = hash.slice(1).split("?");
    const current = views.has(name) ? name : "scores", view = views.get(current);
    tabs.forEach((tab, name) => { tab.ariaCurrent = name === (view.under ?? current) ? "page" : null; });
    content.ariaBusy = true;
    let drawn;
    try {
      drawn = await view.draw(Object.fromEntries(new URLSearchParams(query)));
    } catch (error) {
      drawn = failure(`This view cannot be shown, perhaps because the file is damaged: ${error.message}`);
    }
    if (location.hash !== hash) return; // the reader has moved on

    // If a menu led here it keeps the focus. After a link, the focus goes to the new content.
    const focused = document.activeElement;
    fill(content, drawn).ariaBusy = false;
    content.dataset.shows = hash;
    if (event && !focused.isConnected) (document.getElementById(focused.id) ?? content).focus({ preventScroll: true });
    if (event && !focused.id) scrollTo(0, 0);
  }
  addEventListener("hashchange", show);
  show();
}
