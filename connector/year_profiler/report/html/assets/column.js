// The panel for one column: its verdict, findings, draft, tests, charts, frequent values and every number by year.

const CHARTED = metricKeys((metric) => metric.chart === "always");
const CHARTED_IF_ANY = metricKeys((metric) => metric.chart === "if_any");
const LISTED = metricKeys((metric) => metric.listed && metric.chart !== "if_any");
const LEAST_MIX_SHARE = 0.1;

const spoilsYears = ({ columns, year, severity, status }) =>
  !columns.length && year != null && severity !== "info" && status !== "gone";

function cards(title, findings) {
  const items = findings.map((finding) => h("li", findingCard(finding)));
  return items.length > 0 && section(title, h("ol.findings", items));
}

function columnPanel(table, column) {
  const findings = findingsOf(table, column);
  const own = (items) => items.filter((item) => item.column === column.name);
  const traits = [
    column.dataType,
    column.role && column.role !== "other" && column.role.replace("_", " "),
    column.parent && ["a field of ", columnLink(table, column.parent)],
    column.name === table.yearColumn && "gives the year",
    column.nullable === false && "declared not null",
    column.partitions && "partitions the table",
  ];
  const header = h(
    "header",
    h(
      "div",
      h("p.quiet", tableLink(table)),
      h("h2.name", { id: "panel-title" }, column.name),
      h("p.quiet", joined(traits, " · ")),
    ),
    h(
      "div.actions",
      neighbourButton(table, column, -1),
      neighbourButton(table, column, 1),
      h("button", { type: "button", id: "close", onclick: closePanel }, "Close"),
    ),
  );
  const fields = table.columns.filter((each) => each.parent === column.name).map((each) => each.name);
  const expected = table.detail.expectations.filter((each) => each.columns.includes(column.name));
  const summary = facts([
    ["Verdict", isMeasured(table) && outcomeBadge(column.outcome)],
    [historyTitle(table), column.usableYears],
    ["Nested fields", fields.length > 0 && columnLinks({ table, columns: fields })],
    ["How closely it was checked", column.resolution && resolutionText(column.resolution)],
    ...groupedBy(column.notJudged ?? [], (gap) => gap.detail).map((gaps) => ["Not judged", gapText(gaps)]),
    ["Sensitive", column.sensitive && "No value of this column is in the report."],
    ...own(table.skips).map((skip) => ["Skipped", skipText(skip)]),
    ...own(table.detail.drafts).map((draft) => ["Draft description", draftText(draft)]),
    ...own(table.detail.tests).map((test) => ["Recommended test", testText(table, test)]),
  ]);
  const body = h(
    "div.body",
    { tabindex: 0, role: "group", "aria-label": column.name },
    summary,
    cards("Findings", findings),
    cards("Findings on whole rows, which spoil its years too", table.findings.filter(spoilsYears)),
    expectationList(table, expected),
    column.metrics.valuesCount && [
      table.years.length > 0 &&
        section("By year", h("div.charts", columnCharts(table, column, findings.filter(isOpen)))),
      frequent(table, column, "topValues", "Most frequent values"),
      frequent(
        table,
        column,
        "shapes",
        "Shapes",
        "Each run of capitals is written A, of other letters a, and of digits 9.",
      ),
      section("Numbers", columnNumbers(table, column, findings.filter(isOpen))),
    ],
  );
  return [header, body];
}

function neighbourButton(table, column, step) {
  const other = table.columns[table.columns.indexOf(column) + step];
  const [id, label, sign] = step < 0 ? ["previous", "Previous column", "‹"] : ["next", "Next column", "›"];
  const onclick = () => openOver(table, other, columnsOpened);
  return h(
    "button",
    { type: "button", id, "aria-label": label, title: other?.name, disabled: other ? null : "", onclick },
    sign,
  );
}

const resolutionText = (share) =>
  `New nulls would have been found if they were in ${Number((100 * share).toPrecision(2))}% or more of a week's rows.`;
const gapText = (gaps) => [h("code", gaps.map((gap) => gap.kind).join(", ")), " ", gaps[0].detail];
const skipText = (skip) => [skip.detail, " ", h("code.quiet", skip.reason)];

function draftText({ text, model, region, source: upstream }) {
  if (upstream) return [text, h("p.quiet", "Taken from the upstream column ", h("bdi", upstream), ".")];
  const source =
    model === "earlier name"
      ? "From the column's earlier name."
      : `Drafted by ${model}${region ? ` in ${region}` : ""}; check it before use.`;
  return [text, h("p.quiet", source)];
}

function testText(table, { test, share, breakingRows, breakingYears, estimated }) {
  const where = breakingYears.length ? `, in ${yearRuns(table, breakingYears)}` : "";
  const broken = `${about(estimated)}${percent(share)} pass; broken by ${about(estimated)}${counted(breakingRows, "row")}${where}`;
  return [
    h("code", test),
    " ",
    h("span.quiet", breakingRows ? broken : `every row ${estimated ? "of the sample " : ""}passes`),
  ];
}

const hasAny = (column, key) => column.metrics[key]?.some(Boolean);

function columnCharts(table, column, findings) {
  const keys = [...CHARTED, ...CHARTED_IF_ANY.filter((key) => hasAny(column, key))];
  const tells = (mix) => mix.some((one) => one.shares.some((part) => part >= LEAST_MIX_SHARE));
  const mixes = ["topValues", "shapes"].filter((source) => tells(column[source].mix));
  const seenIn = (key) => findings.filter((finding) => table.detail.charts[finding.id]?.metric === key);
  return [
    keys.map((key) => metricChart(table, column, METRICS[key], seenIn(key))),
    mixes.map((source) => mixChart(table, column, source, column[source].mix, seenIn(source))),
  ];
}

function frequent(table, column, source, title, note) {
  const { counts } = column[source];
  if (!counts.length) return null;
  const slot = allYearsSlot(table);
  const sign = about(isEstimate(column, source, slot));
  const part = (count) => count / Math.max(1, valuesIn(column, slot));
  const columns = [
    { title: source === "shapes" ? "Shape" : "Value", cell: ([label]) => h("bdi.cell-value", label) },
    { title: "Rows", number: true, cell: ([, count]) => sign + whole(count) },
    {
      title: "Share of values",
      number: true,
      cell: ([, count]) => [
        sign + percent(part(count)),
        h("span.meter", h("i", { style: { width: `${100 * part(count)}%` } })),
      ],
    },
  ];
  return section(title, note && h("p.quiet", note), listing(title, columns, counts));
}

function columnNumbers(table, column, findings) {
  const names = [...table.years, "No date", "All rows"];
  const slots = [allYearsSlot(table), ...table.years.keys(), undatedSlot(table)].filter(
    (slot) => valuesIn(column, slot) !== null,
  );
  const keys = [
    ...LISTED.filter((key) => hasMetric(column, METRICS[key])),
    ...CHARTED_IF_ANY.filter((key) => hasAny(column, key)),
  ];
  function year(slot) {
    const severity = slot < table.years.length && worst(flagging(findings, names[slot]), names[slot]);
    return [yearLabel(table, names[slot]), severity && [" ", mark(severity), h("span.unseen", `flagged, ${severity}`)]];
  }
  const columns = [
    { title: hasNoDate(table) ? "Over" : "Year", cell: year },
    ...keys.map((key) => ({
      title: METRICS[key].title,
      number: true,
      cell: (slot) => h("bdi", reading(column, METRICS[key], slot) ?? "–"),
    })),
    table.measured && { title: "Measured", number: true, cell: (slot) => table.detail.years[slot]?.measuredOn },
  ];
  return h(
    "div.numbers",
    listing(hasNoDate(table) ? "Numbers" : "Numbers by year", columns.filter(Boolean), slots, 200),
  );
}
