// What the run was made from, and what the page leaves out.

async function provenanceView() {
  const provenance = summary.provenance ?? {};
  const part = (heading, heads, rows) => rows?.length > 0 && [h("h2", null, heading), plainTable(heading, heads, rows)];
  const facts = [
    ["claimgrid", provenance.version], ["task", summary.task], ["seed", summary.seed], ["resamples", summary.resamples],
    ["splits", provenance.splits?.join(", ")], ["--only", provenance.only?.join(" ")], ["--limit", summary.limit],
  ].filter(([, value]) => value != null && value !== "").map(([key, value]) => [key, String(value)]);
  const signatures = metrics.flatMap((metric) =>
    [...new Set(cells.map((cell) => cell.metrics[metric]?.signature).filter(Boolean))].map((signature) => [metric, signature]));
  const cut = (await Promise.all(cells.map(async (cell) => ({ cell, ...(await heldCounts(cell)) }))))
    .filter(({ cell, listed, whole }) => Math.min(listed, whole) < cell.items);
  return [
    part("Run", ["Key", "Value"], facts),
    h("p", { class: "faint small" }, "The date, the duration and the counts of calls change with each rerun, so they are only in ",
      h("code", null, "summary.json"), "."),
    part("Files", ["Name", "Kind", "SHA-256"], provenance.files?.map((file) => [file.name, file.kind, file.sha256])),
    part("Models", ["Name", "Identity"], summary.models?.map((model) => [model.name, model.identities?.join("\n")])),
    part("Trained models", ["Name", "Key", "Made from", "Datasets", "Training rows"], summary.derived?.map((model) =>
      [model.name, model.key, model.base ?? model.members?.join("\n"), model.datasets?.join(", "), model.train_rows])),
    part("Prepared splits", ["Dataset", "Split", "Rows before", "Rows after", "Changed", "Dropped", "Listed in"],
      summary.prepared?.map((split) => [split.dataset, split.split, split.before, split.after, split.changed ?? 0,
        Object.entries(split.dropped ?? {}).map(([reason, n]) => `${count(n)} ${reason}`).join("\n"), split.file])),
    part("Metric signatures", ["Metric", "Signature"], signatures),
    part("Items that this page leaves out", ["Cell", "Items", "Listed", "Whole records", "All are in"],
      cut.map(({ cell, listed, whole }) => [`${cell.group}: ${cell.label}`, cell.items, listed, whole, itemsFile(cell)])),
    report.config && [h("h2", null, "Config"), h("div", { class: "card code" }, text(report.config))],
  ];
}
