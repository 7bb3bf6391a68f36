// One table's page.

function tableView(table) {
  const heat = isMeasured(table) && heatMap(table);
  const { explain } = table.detail;
  return [
    h("p.crumb", h("a", { href: "#tables" }, "‹ All tables")),
    h("div.title", h("h2.name", table.name), table.status !== "profiled" && outcomeBadge(table.status)),
    h("div.card.overview", tableFacts(table)),
    heat &&
      section(
        "Columns by year",
        h("p.quiet", "Click a cell, or use the arrow keys and Enter, to open its column."),
        heat,
      ),
    table.findings.length > 0 && section("Findings", filteredFindings(table.findings)),
    ownKeys(table),
    expectationList(table, table.detail.expectations),
    table.detail.sql.length > 0 &&
      section(
        "Planned statements",
        table.detail.sql.map((sql) => codeBlock("Copy query", sql)),
        table.plan.learning && h("p.quiet", table.plan.learning),
        table.detail.learningSql.map((sql) => codeBlock("Copy query", sql)),
        explain && [h("p.quiet", explain.note), codeBlock("Copy query", explain.sql)],
      ),
    table.columns.length > 0 && section("Columns", columnList(table)),
    isMeasured(table) && notJudged(table),
    isMeasured(table) && table.skips.length > 0 && section("Skipped", skipList([table])),
  ];
}

function tableFacts(table) {
  const { estimated, duplicateRows, strays, leftOut, measured, plan } = table;
  const rows = [
    rowsText(table, table.rowCount),
    table.undatedRows && `${rowsText(table, table.undatedRows)} with no date`,
    duplicateRows && `${about(estimated.includes("duplicateRows"))}${whole(duplicateRows)} copies of other rows`,
  ];
  const years = [
    yearSpan(table),
    table.partial.length && `part of ${table.partial.map((year) => yearLabel(table, year)).join(" and ")}`,
    strays.length && `stray rows in ${yearRuns(table, strays)}`,
    leftOut.years && `${counted(leftOut.rows, "row")} in ${counted(leftOut.years, "more stray year")} not drawn`,
    table.fromYear && `years before ${yearLabel(table, table.fromYear)} and undated rows were not read`,
    table.fromDay && `the columns were read only in the rows since ${table.fromDay}`,
    table.asOf && `rows after ${table.asOf} were not read`,
  ];
  const age = measured && (measured[0] === measured[1] ? measured[0] : measuredYears(table));
  return facts([
    ...(isMeasured(table) ? [] : table.skips.map((skip) => ["Why", skipText(skip)])),
    [
      "Year column",
      table.yearColumn && [
        h("span.name", table.yearColumn),
        table.yearColumnReason && h("p.quiet", table.yearColumnReason),
      ],
    ],
    ["Year column", hasNoDate(table) && leading(["No date, so it is judged from run to run", table.whyNoDate])],
    ["Rows", isMeasured(table) && leading(rows)],
    ["Years", years.some(Boolean) && leading(years)],
    ["Newest rows", table.lastDay && leading([table.lastDay, table.dormant && "dormant, so no new rows are expected"])],
    [
      "Sample",
      table.samplePercent &&
        leading([`${amount(table.samplePercent)}% of the rows`, "counts are scaled up, and are estimates"]),
    ],
    ["Measured", age && leading([age, table.status === "unchanged" && "unchanged since, so not read again"])],
    ["Draft description", table.detail.tableDraft && draftText(table.detail.tableDraft)],
    ["Would read", plan && planText(plan)],
    ["Cost", leading([counted(table.cost.scans, "scan"), costDetail(table.cost)])],
  ]);
}

const leading = ([first, ...rest]) => [first, h("p.quiet", rest.filter(Boolean).join("; "))];

function measuredYears(table) {
  const dayOf = (slot) => table.detail.years[slot]?.measuredOn;
  const all = [...new Set(table.years.map((_, slot) => dayOf(slot)))].filter(Boolean).sort().reverse();
  return all.map((day) =>
    h("p", day, h("span.quiet", ` for ${yearRuns(table, table.years.filter((_, slot) => dayOf(slot) === day))}`)),
  );
}

const costDetail = ({ statements, samples, modelCalls, seconds }) =>
  [
    counted(statements, "statement"),
    samples && counted(samples, "sample"),
    modelCalls && counted(modelCalls, "model call"),
    duration(seconds),
  ]
    .filter(Boolean)
    .join(", ");

function planText({ rowEstimate, sizeBytes, scans, explainScans, samples, modelCalls }) {
  const size = [rowEstimate != null && `~${counted(rowEstimate, "row")}`, sizeBytes && bytes(sizeBytes)];
  return leading([
    scans ? `at most ${counted(scans, "scan")}` : "no scan",
    explainScans && "one more if it has a new finding",
    samples && `${counted(samples, "sample")} or more to learn from`,
    ...size,
    modelCalls && counted(modelCalls, "model call"),
  ]);
}

const historyTitle = (table) => (hasNoDate(table) ? "History" : "Usable years");

function columnList(table) {
  const { tests, drafts } = table.detail;
  const own = (items, column) => items.filter((item) => item.column === column.name);
  const overall = (metric) => ({
    title: metric.title,
    number: true,
    cell: (column) => reading(column, metric, allYearsSlot(table)),
  });
  const testName = (test) =>
    h("code", test.test, test.breakingRows > 0 && h("span.quiet", ` ${about(test.estimated)}${percent(test.share)}`));
  const measured = [
    { title: "Verdict", cell: (column) => outcomeBadge(column.outcome) },
    { title: historyTitle(table), cell: (column) => h("div.prose", column.usableYears) },
    overall(METRICS.nullProportion),
    overall(METRICS.distinctCount),
    tests.length && { title: "Recommended tests", cell: (column) => joined(own(tests, column).map(testName), ", ") },
    drafts.length && {
      title: "Draft description",
      cell: (column) =>
        h(
          "div.prose",
          own(drafts, column).map((draft) => draft.text),
        ),
    },
  ];
  const columns = [
    { title: "Column", cell: (column) => fieldLink(table, column) },
    { title: "Type", cell: (column) => h("span.quiet", column.dataType, column.sensitive && ", sensitive") },
    ...(isMeasured(table) ? measured.filter(Boolean) : []),
  ];
  return listing("Columns", columns, table.columns);
}

/** What no rule could look for, with one line for each reason and set of columns. */
function notJudged(table) {
  const gaps = new Map();
  for (const { name, notJudged: own = [] } of [{ notJudged: table.notJudged }, ...table.columns]) {
    for (const detail of new Set(own.map((gap) => gap.detail))) {
      const kinds = own.filter((gap) => gap.detail === detail).map((gap) => kindWord(gap.kind));
      const key = JSON.stringify([name == null, kinds, detail]);
      if (!gaps.has(key)) gaps.set(key, { kinds, detail, table, columns: [] });
      if (name != null) gaps.get(key).columns.push(name);
    }
  }
  const columns = [
    { title: "Not looked for", cell: (gap) => gap.kinds.join(", ") },
    { title: "In", cell: (gap) => h("div.prose", gap.columns.length ? columnLinks(gap) : "whole rows") },
    { title: "Why", cell: (gap) => h("div.prose", gap.detail) },
  ];
  return gaps.size > 0 && section("Not judged", h("div.stacked", listing("Not judged", columns, [...gaps.values()])));
}

const skipsOf = (tables) => tables.flatMap((table) => table.skips.map((skip) => ({ ...skip, table })));

function skipList(tables, keep = () => true) {
  const columns = [
    { title: "Table", cell: (skip) => tableLink(skip.table) },
    { title: "Column", cell: (skip) => skip.column != null && columnLink(skip.table, skip.column) },
    { title: "Reason", cell: (skip) => h("code", skip.reason) },
    { title: "Detail", cell: (skip) => h("div.prose", skip.detail) },
  ];
  return h("div.stacked", listing("Skips", columns, skipsOf(tables).filter(keep)));
}
