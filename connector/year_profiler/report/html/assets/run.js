// The pages about the whole run: findings, tables, schema changes, coverage and cost.

const openFindings = run.findings.filter(isOpen);
const schemaChanges = run.findings.filter((finding) => finding.schemaChange);
const plannedTables = run.tables.filter((table) => table.plan);
const MOST_FAULTS = 5;

const tally = (items, keyOf, keys) =>
  Object.fromEntries(keys.map((key) => [key, items.filter((item) => keyOf(item) === key).length]));
const severityCounts = (findings) => tally(findings.filter(isOpen), (finding) => finding.severity, SEVERITIES);
const present = (counts) => Object.entries(counts).filter(([, count]) => count);
const countsText = (counts) =>
  present(counts)
    .map(([key, count]) => `${whole(count)}\u00a0${outcomeWord(key).toLowerCase()}`)
    .join(", ");
const stack = (counts) =>
  h(
    "div.stack",
    present(counts).map(([key, count]) => h(`i.${key}`, { style: { "flex-grow": count } })),
  );

function tile(noun, counts, href) {
  const total = sum(Object.values(counts));
  const title = h("p", h("b", whole(total)), ` ${noun}${total === 1 ? "" : "s"}`);
  return h(href ? "a.card.tile" : "div.card.tile", { href }, title, stack(counts), h("p.quiet", countsText(counts)));
}

function banner(selector, title, messages) {
  if (!messages.length) return null;
  const item = (message) => h("li", message);
  return h(selector, h("h2", title), paged(messages, MOST_FAULTS, item, h("ul")));
}

const banners = () => [
  banner("div.card.faults", "Part of this run failed", run.faults),
  banner("div.card.faults.doubts", "Check your settings", run.warnings),
];

function findingsView() {
  const { cost } = run;
  const tiles = h(
    "div.tiles",
    tile("open finding", severityCounts(run.findings)),
    tile("table", run.tableCoverage, "#tables"),
    tile("column", run.columnCoverage, "#coverage"),
    h(
      "a.card.tile",
      { href: "#cost" },
      h("p", h("b", whole(cost.scans)), cost.scans === 1 ? " scan" : " scans"),
      h("p.quiet", costDetail(cost)),
    ),
  );
  const { passed = 0, ...others } = run.columnCoverage;
  const rest = countsText(others);
  const quiet = passed
    ? nothing(h("b", "No findings. "), `${counted(passed, "column")} passed${rest && `; ${rest}`}.`)
    : nothing(h("b", "Nothing could be judged. "), h("a", { href: "#coverage" }, "Coverage"), " says why.");
  return [
    banners(),
    tiles,
    h("h2.unseen", "Findings, most urgent first"),
    run.findings.length ? filteredFindings(run.findings) : quiet,
  ];
}

function sparkline(table) {
  const rows = realSlots(table).map((slot) => table.rows[slot]);
  const most = Math.max(1, ...rows);
  const bars = rows.map((count, x) => bar("rect.bar.usual", x, 0, count / most));
  return (
    rows.length > 0 &&
    svg(
      "svg.spark",
      { viewBox: `0 0 ${Math.max(rows.length, 8)} 100`, preserveAspectRatio: "none", "aria-hidden": true },
      bars,
    )
  );
}

const yearColumnName = (table) => (hasNoDate(table) ? h("span.quiet", "no date") : h("span.name", table.yearColumn));

function tableList(tables) {
  const signs = (table) =>
    present(severityCounts(table.findings)).map(([severity, count]) =>
      h(`span.badge.${severity}`, mark(severity), count, h("span.unseen", ` ${severity}`)),
    );
  const state = (table) => {
    if (!isMeasured(table)) return outcomeBadge(table.status);
    if (table.findings.some(isOpen)) return h("span.signs", signs(table));
    return h("span.quiet", table.columns.some((column) => column.outcome === "passed") ? "none" : "not judged");
  };
  const columns = [
    { title: "Table", cell: (table) => [tableLink(table), table.dormant && h("span.quiet", " dormant")] },
    { title: "Findings", cell: state },
    { title: "Rows", number: true, cell: (table) => isMeasured(table) && rowsText(table, table.rowCount) },
    { title: "Columns", number: true, cell: (table) => table.columns.length > 0 && whole(table.columns.length) },
    { title: "Years", number: true, cell: yearSpan },
    { title: "Rows by year", cell: sparkline },
    { title: "Year column", cell: yearColumnName },
    { title: "Measured", number: true, cell: (table) => table.measured && days(...table.measured) },
  ];
  return listing("Tables", columns, tables);
}

function tablesView() {
  const box = h("div");
  const urgency = new Map(run.tables.map((table) => [table, Object.values(severityCounts(table.findings))]));
  const orders = {
    findings: (a, b) =>
      urgency
        .get(b)
        .map((count, i) => count - urgency.get(a)[i])
        .find(Boolean) ?? 0,
    name: (a, b) => a.name.localeCompare(b.name, "en", { numeric: true }),
    rows: (a, b) => b.rowCount - a.rowCount,
  };
  const show = (key) => fill(box, tableList([...run.tables].sort(orders[key])));
  show("findings");
  const order = choice(
    "Order",
    Object.keys(orders).map((key) => [key, `By ${key}`]),
    "findings",
    show,
  );
  return section("Tables", run.tables.length > 1 && h("div.filters", order), box);
}

const schemaView = () => section("Schema changes", filteredFindings(schemaChanges));

const MEANINGS = {
  tables: {
    profiled: "Read in this run.",
    unchanged: "Not read again: the numbers are those of an earlier run.",
    planned: "A dry run: nothing was measured.",
    skipped: "Left alone, for the reason below.",
    misconfigured: "Its settings or its input are at fault.",
    failed: "An error stopped it.",
  },
  columns: {
    flagged: "An open finding names it.",
    passed: "Judged, and no open finding names it.",
    too_few_years: "Measured, but without the years or the runs to compare with. This is not a pass.",
    empty: "Null in every row.",
    not_judged: "Measured, but some rules couldn't look. The column says which, and why.",
    skipped: "Not measured, for the reason below.",
  },
};

const columnsLink = (count, ...parts) =>
  count ? h("a", { href: address("columns", ...parts) }, whole(count)) : whole(count);

function account(title, counts, meanings, figure = (count) => whole(count)) {
  const line = ([key, count]) =>
    h(
      "tr",
      h("th", { scope: "row" }, outcomeBadge(key)),
      h("td.number", figure(count, key)),
      h("td.quiet", meanings[key]),
    );
  const total = h(
    "tr",
    h("th", { scope: "row" }, "In all"),
    h("td.number", whole(sum(Object.values(counts)))),
    h("td"),
  );
  return h(
    "section.card.account",
    h("h2", title),
    stack(counts),
    h("table.list", h("tbody", present(counts).map(line)), h("tfoot", total)),
  );
}

function coverageView() {
  const measured = run.tables.filter(isMeasured);
  const keys = Object.keys(run.columnCoverage);
  const counts = (table) => tally(table.columns, (column) => column.outcome, keys);
  const columns = [
    { title: "Table", cell: tableLink },
    { title: "Columns", number: true, cell: (table) => whole(table.columns.length) },
    ...keys.map((key) => ({
      title: outcomeWord(key),
      number: true,
      cell: (table) => columnsLink(counts(table)[key], key, table.name),
    })),
    { title: "Share", cell: (table) => stack(counts(table)) },
  ];
  return [
    h(
      "div.pair",
      account("Tables", run.tableCoverage, MEANINGS.tables),
      account("Columns of the measured tables", run.columnCoverage, MEANINGS.columns, columnsLink),
    ),
    section("Skips", skipsOf(run.tables).length ? skipList(run.tables) : nothing("Nothing was skipped.")),
    measured.length > 0 && section("Columns by table", listing("Columns by table", columns, measured)),
  ];
}

/** The columns that one of Coverage's counts stands for, in all tables or in one. */
function columnsView(outcome, tableName) {
  const tables = run.tables.filter((table) => isMeasured(table) && (!tableName || table.name === tableName));
  const columns = columnsWhere(tables, (_, column) => column.outcome === outcome);
  return [
    h("p.crumb", h("a", { href: "#coverage" }, "‹ Coverage")),
    section(
      `${outcomeWord(outcome)}: ${counted(columns.length, "column")}`,
      Object.hasOwn(MEANINGS.columns, outcome) && h("p.quiet", MEANINGS.columns[outcome]),
      columnHits(columns, 100),
    ),
  ];
}

const columnsWhere = (tables, keep) =>
  tables.flatMap((table) => table.columns.filter((column) => keep(table, column)).map((column) => ({ table, column })));

function columnHits(columns, size) {
  const fields = [
    { title: "Column", cell: ({ table, column }) => columnLink(table, column.name) },
    { title: "Table", cell: ({ table }) => tableLink(table) },
    { title: "Verdict", cell: ({ table, column }) => outcomeBadge(isMeasured(table) ? column.outcome : table.status) },
    { title: "Usable years", cell: ({ column }) => h("div.prose", column.usableYears) },
  ];
  return h("div.stacked", listing("Columns", fields, columns, size));
}

function planView() {
  const total = (key) => sum(plannedTables.map((table) => table.plan[key] ?? 0));
  const figure = (title, key, show) => ({
    title,
    number: true,
    cell: ({ plan }) => (plan[key] == null ? "unknown" : show(plan[key])),
  });
  const columns = [
    { title: "Table", cell: tableLink },
    {
      title: "Year column",
      cell: (table) => [yearColumnName(table), h("p.quiet", table.whyNoDate ?? table.yearColumnReason)],
    },
    figure("Rows", "rowEstimate", (rows) => `~${whole(rows)}`),
    figure("Size", "sizeBytes", bytes),
    figure("Scans, at most", "scans", whole),
    figure("More for a new finding", "explainScans", whole),
    figure("Samples, at least", "samples", whole),
    figure("Model calls", "modelCalls", whole),
  ];
  const more = total("explainScans")
    ? ` Up to ${counted(total("explainScans"), "more scan")} would follow, only for tables with a new finding.`
    : "";
  const learning = total("samples") ? ` Learning would read ${counted(total("samples"), "sample")} or more.` : "";
  const lead = `A real run would make at most ${counted(total("scans"), "scan")} and ${counted(total("modelCalls"), "model call")}.${more}${learning} Open a table for its SQL.`;
  return [banners(), section("Plan of a dry run", h("p.quiet", lead), listing("Plan", columns, plannedTables))];
}

function costView() {
  const figures = [
    ["Scans", "scans", whole],
    ["Samples", "samples", whole],
    ["Statements", "statements", whole],
    ["Model calls", "modelCalls", whole],
    ["Query time", "seconds", duration],
  ];
  const columns = [
    { title: "Table", cell: tableLink },
    { title: "Status", cell: (table) => outcomeBadge(table.status) },
    ...figures.map(([title, key, show]) => ({ title, number: true, cell: (table) => show(table.cost[key]) })),
  ];
  const tiles = figures.map(([title, key, show]) =>
    h("div.card.tile", h("p", h("b", show(run.cost[key]))), h("p.quiet", title)),
  );
  const slowest = [...run.tables].sort((a, b) => b.cost.seconds - a.cost.seconds);
  const lead = h(
    "p.quiet",
    "A scan is one reference to the table in a statement, and a sample reads a bounded part of it. The slowest table comes first.",
  );
  return [h("div.tiles", tiles), section("Cost by table", lead, listing("Cost by table", columns, slowest))];
}
