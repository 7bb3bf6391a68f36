// The keys between the run's tables: which are drawn together, and the list of them all.

const MOST_IN_A_DIAGRAM = 24;
const MOST_CHILDREN = 10;
const DIAGRAMS_AT_ONCE = 12;

const brokenIn = (keys) => keys.filter((key) => isAlarm(key.severity)).length;
/** The broken ones come first. */
const allKeys = run.tables
  .flatMap((table) => table.keys.map((key) => ({ ...key, child: table.name, severity: breakOf(table, key) })))
  .sort((a, b) => isAlarm(b.severity) - isAlarm(a.severity));

/** The keys of each set of tables that hang together. */
function families(keys) {
  const above = new Map();
  const root = (name) => (above.has(name) ? root(above.get(name)) : name);
  for (const { child, parent } of keys) if (root(child) !== root(parent)) above.set(root(child), root(parent));
  return groupedBy(keys, (key) => root(key.child));
}

function keysView() {
  const isLarge = (keys) => new Set(keys.flatMap((key) => [key.child, key.parent])).size > MOST_IN_A_DIAGRAM;
  const found = families(allKeys);
  const parts = found.flatMap((keys) => (isLarge(keys) ? groupedBy(keys, (key) => key.child) : [keys]));
  parts.sort((a, b) => brokenIn(b) - brokenIn(a) || b.length - a.length);
  const broken = brokenIn(allKeys);
  const lead = [
    "A line leads from a key to the table that it refers to. Click a table to open it.",
    broken ? `${counted(broken, "key")} ${broken === 1 ? "is" : "are"} broken.` : "No key is broken.",
    found.some(isLarge) &&
      `Where over ${MOST_IN_A_DIAGRAM} tables hang together, each is drawn with its own keys alone.`,
  ];
  const named = (name) => (tablesByName.has(name) ? tableLink(tablesByName.get(name)) : h("bdi.name", name));
  const columns = [
    { title: "Table", cell: (key) => named(key.child) },
    { title: "Key", cell: (key) => h("bdi.name", key.columns.join(", ")) },
    { title: "Refers to", cell: (key) => named(key.parent) },
    { title: "Holds in", number: true, cell: (key) => holdsIn(key.share, key.severity) },
    { title: "Origin", cell: (key) => ORIGINS[key.origin] },
  ];
  return [
    section(
      "Tables and their keys",
      h("p.quiet", joined(lead, " ")),
      paged(parts, DIAGRAMS_AT_ONCE, (keys) => diagram(keys), h("div.diagrams")),
    ),
    section("All keys", listing("All keys", columns, allKeys, 50)),
  ];
}

/** A table between those that refer to it and those that it refers to. */
function ownKeys({ name }) {
  const inward = allKeys.filter((key) => key.parent === name && key.child !== name);
  const keys = [...allKeys.filter((key) => key.child === name), ...inward.slice(0, MOST_CHILDREN)];
  const rest = inward.length - MOST_CHILDREN;
  const more = rest > 0 && h("p.quiet", h("a", { href: "#keys" }, `Keys lists ${whole(rest)} more that lead here.`));
  return keys.length > 0 && section("Keys", more, h("div.diagrams", diagram(keys, name)));
}
