// The run, unpacked from the page. data.py describes its shape.

async function unpack(id) {
  const packed = Uint8Array.from(atob(byId(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const run = await unpack("data-run");
const isOpen = (finding) => finding.status === "new" || finding.status === "ongoing";
const isMeasured = (table) => table.status === "profiled" || table.status === "unchanged";
const hasNoDate = (table) => !table.yearColumn && (isMeasured(table) || Boolean(table.plan));

run.tables.forEach((table, place) => Object.assign(table, { place, findings: [] }));
const causes = new Map(run.causes.map((cause) => [cause.id, cause]));
run.findings.forEach((finding) => {
  finding.cause = causes.get(finding.cause);
  finding.table = run.tables[finding.table];
  finding.table.findings.push(finding);
});

/** Adds the table's numbers to it, once: `detail`, and each column's metrics. */
function load(table) {
  table.loading ??= unpack(`data-${table.place}`).then((detail) => {
    const measured = new Map(detail.columns.map((column) => [column.name, column]));
    table.columns.forEach((column) => Object.assign(column, { metrics: {}, estimated: {} }, measured.get(column.name)));
    table.detail = detail;
  });
  return table.loading;
}

const columnNamed = (table, name) => table.columns.find((column) => column.name === name);
const findingsOf = (table, column) => table.findings.filter((finding) => finding.columns.includes(column.name));

/** Places in the table's lists by year, without those of stray years. */
const realSlots = (table) => [...table.years.keys()].filter((slot) => !table.strays.includes(table.years[slot]));
const undatedSlot = (table) => table.years.length;
const allYearsSlot = (table) => table.years.length + 1;

function covers(finding, year) {
  if (finding.kind === "implausible_date" && finding.metric === "rowCount") return finding.table.strays.includes(year);
  return finding.spans.some(([first, last]) => year >= first && year <= last);
}

/** A lasting step that is only news flags the year it starts in: the years after it are the new normal. */
const isNews = (finding) => finding.lasting && finding.severity === "info";
const flagging = (findings, year) =>
  findings.filter((finding) => isOpen(finding) && covers(finding, year) && (!isNews(finding) || finding.year === year));

/** What a reader should know of a year before comparing it with the others. */
function yearNote(table, slot) {
  const year = table.years[slot];
  const day = table.detail?.years[slot]?.measuredOn;
  return [
    table.strays.includes(year) && "far from the other years",
    table.partial.includes(year) && "part of a year",
    day && day !== table.measured[1] && `measured ${day}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function yearSpan(table) {
  const slots = realSlots(table);
  return slots.length ? span(table, table.years[slots[0]], table.years[slots.at(-1)]) : "";
}
