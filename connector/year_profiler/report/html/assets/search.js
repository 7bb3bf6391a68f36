// The search. Every word must occur. A column is found by its own name, and narrowed by its table's or by a year.

function searchView(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (texts, wanted = words) => {
    const text = texts.join(" ").toLowerCase();
    return wanted.every((word) => text.includes(word));
  };
  const qualified = (table, names) => names.filter((name) => name != null).map((name) => `${table.name}.${name}`);
  function isColumnHit(table, { name }) {
    const isYear = (word) => table.years.some((year) => [String(year), String(yearLabel(table, year))].includes(word));
    const named = words.some((word) => name.toLowerCase().includes(word.split(".").at(-1)));
    return named && holds(qualified(table, [name]), words.filter((word) => !isYear(word)));
  }
  const isSkipHit = ({ table, column, reason, detail }) => holds([table.name, ...qualified(table, [column]), reason, detail]);
  const tables = run.tables.filter((table) => holds([table.name]));
  const columns = columnsWhere(run.tables, isColumnHit);
  const years = ({ spans }) =>
    spans.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, place) => first + place));
  const whenAndWhere = (f) => [f.year, ...years(f).map((year) => yearLabel(f.table, year)), f.firstDay, f.segment];
  const labels = (f) => [f.id, f.cause?.id, f.kind, kindWord(f.kind), f.severity, f.status, ...whenAndWhere(f)];
  const findings = run.findings.filter((f) =>
    holds([f.table.name, f.message, f.note, ...labels(f), ...qualified(f.table, f.columns)]),
  );
  const groups = [
    [tables.length, "table", () => tableList(tables)],
    [columns.length, "column", () => columnHits(columns, 15)],
    [findings.length, "finding", () => findingList(findings)],
    [skipsOf(run.tables).filter(isSkipHit).length, "skip", () => skipList(run.tables, isSkipHit)],
  ].filter(([count]) => count);
  announce(groups.map(([count, noun]) => counted(count, noun)).join(", ") || "Nothing matches");
  if (!groups.length) return nothing("No table, column, finding or skip matches ", h("bdi.name", query), ".");
  return groups.map(([count, noun, content]) => section(counted(count, noun), content()));
}
