// Every cell's scores for each value of a field.

const fieldSlices = cells.flatMap((cell) => (cell.by_field ?? []).map((slice) => ({
  ...slice, cell, name: slice.others ? `(${count(slice.others)} other values)` : slice.value ?? "(no value)",
})));

function fieldSliceColumns(field, slices) {
  const [dataset, split, system] = placeColumns((slice) => slice.cell);
  const top = (metric) => slices.reduce((top, slice) => Math.max(top, estimate(slice, metric)?.ci95[1] ?? 0), 1e-9);
  const counted = (head, key) => ({ head, number: true, value: (slice) => slice[key], show: (slice) => count(slice[key]) });
  return [
    dataset, split, { head: field, value: (slice) => slice.name, show: (slice) => named(slice.name) }, system,
    ...metrics.filter((metric) => slices.some((slice) => estimate(slice, metric))).map((metric) => {
      const scale = top(metric);
      return {
        head: metric, number: true, value: (slice) => estimate(slice, metric)?.value,
        show: (slice) => estimate(slice, metric) &&
          [showEstimate(slice.metrics[metric], { n: slice.n }), whisker(slice.metrics[metric], scale)],
      };
    }),
    counted("n", "n"), counted("Failed", "failed"),
  ];
}

function slicesView(query) {
  const byField = Map.groupBy(fieldSlices, (slice) => slice.field);
  if (!byField.size) return notice("These results are not sliced by any field.");
  const field = byField.has(query.field) ? query.field : fieldSlices[0].field, state = stateOf(`slices ${field}`);
  // The systems stand together under each value.
  const slices = [...Map.groupBy(byField.get(field), (slice) => JSON.stringify([slice.cell.group, slice.value, slice.others])).values()].flat();
  const list = table("Slices", fieldSliceColumns(field, slices), [], { state });
  const update = () => {
    const matches = matcher(state.search);
    list.list(slices.filter((slice) => matches(slice.name, slice.cell.group, slice.cell.label)));
  };
  update();
  const estimates = slices.flatMap((slice) => Object.values(slice.metrics));
  const cautions = new Set(estimates.map((e) => e.caution).filter(Boolean));
  return [
    h("div", { class: "controls" },
      menu("field", "Field", optionsOf(byField.keys()), field, (field) => go("slices", { field })), searchBox(state, update)),
    list,
    h("p", { class: "faint small" },
      "Brackets and bars hold 95% bootstrap intervals. An item with several values counts under each. ",
      cautions.size > 0 && `An interval with a question mark is likely too narrow, because ${[...cautions].join(", or ")}. `,
      estimates.some((e) => e.signature.includes("labels:")) &&
        "A mean over labels keeps them all, so a label that a slice lacks counts as 0 there."),
  ];
}
