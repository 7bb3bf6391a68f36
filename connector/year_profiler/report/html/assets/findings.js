// Findings as cards, alone or grouped by their cause.

const CARDS_AT_ONCE = 20;
const MOST_COLUMN_LINKS = 4;
const MOST_SPANS = 3;
const STILL_BROKEN = "Still broken";
const USES = {
  column: "Recorded users",
  table: "Readers of the table",
  none_recorded: "No use is recorded, which doesn't prove that there is none.",
  unavailable: "Lineage was unavailable.",
};

/** The findings of one cause are one entry, in the place of the first of them. */
function findingList(findings) {
  const entries = new Map();
  for (const finding of findings) {
    const key = finding.cause ?? finding;
    if (!entries.has(key)) entries.set(key, []);
    entries.get(key).push(finding);
  }
  const groups = [...entries.values()];
  const titles = groups.map(([first]) => stateOf(first));
  const isMixed = titles.some((title) => title !== STILL_BROKEN);
  const entry = (place) =>
    h(
      "li",
      isMixed && titles[place] !== titles[place - 1] && h("h3.state", titles[place]),
      groups[place].length > 1 ? causeGroup(groups[place]) : findingCard(groups[place][0]),
    );
  return paged([...groups.keys()], CARDS_AT_ONCE, entry, h("ol.findings"));
}

/** The findings come in the order of these headings. */
function stateOf(finding) {
  if (!isOpen(finding)) return sentenceCase(finding.status);
  if (finding.isStillBroken) return STILL_BROKEN;
  return finding.severity === "info" ? "For information" : "Ended or one-off, and still in the data";
}

/** The finding furthest upstream, or the most urgent of one table, is in view, and the others are drawn on demand. */
function causeGroup(members) {
  const { cause, severity } = members[0];
  const place = (finding) => cause.findingIds.indexOf(finding.id);
  const [first, ...rest] = [...members].sort((a, b) => place(a) - place(b));
  const card = (finding) => findingCard(finding, { inGroup: true });
  const box = h("div");
  const draw = () =>
    box.hasChildNodes() || fill(box, paged(rest, CARDS_AT_ONCE, (f) => h("li", card(f)), h("ol.findings")));
  const summary = h("summary", `${counted(rest.length, "more finding")} of this cause`);
  const details = h("details", { ontoggle: draw }, summary, box);
  details.showAll = () => {
    details.open = true;
    draw();
  };
  // A filter or a table's page may show only some of them.
  const all = run.findings.filter((finding) => finding.cause === cause && isOpen(finding));
  const tables = cause.tables.map((name) => run.tables.find((table) => table.name === name));
  return h(
    "div.cause",
    h(
      "header",
      severityBadge(severity),
      h("h3", "One cause in ", cause.tables.length > 1 ? counted(cause.tables.length, "table") : h("bdi.name", cause.tables[0])),
      h("code.quiet", { title: "The cause's id" }, cause.id),
      all.length > 1 && pickBox(`Accept all ${whole(all.length)}`, all),
    ),
    h("p.story", cause.message),
    !cause.tables.every((name) => cause.message.includes(name)) &&
      h("p.tables", "All its tables: ", joined(tables.filter(Boolean).map(tableLink), ", ")),
    card(first),
    details,
  );
}

function findingYears({ table, year, lasting, spans, when }) {
  if (year == null) return when;
  if (lasting) return `since ${yearLabel(table, year)}`;
  const runs = spans.length > MOST_SPANS ? [[spans[0][0], spans.at(-1)[1]]] : spans;
  return runs.map(([first, last]) => span(table, first, last)).join(", ");
}

function findingCard(finding, { inGroup = false } = {}) {
  const { table, schemaChange, status } = finding;
  const since = status === "ongoing" && finding.firstSeen ? ` since ${finding.firstSeen}` : "";
  const text = h(
    "div.words",
    h(
      "header",
      severityBadge(finding.severity),
      h("h3", kindWord(finding.kind)),
      // Days say the year too, unless it is a fiscal one.
      (!finding.days || table.months[0] !== 1) && h("span.quiet", findingYears(finding)),
      finding.days && h("span.quiet", finding.days),
      h(`span.standing.${status}`, sentenceCase(status), since),
    ),
    h("p.place", tableLink(table), finding.columns.length > 0 && [h("span.quiet", " › "), columnLinks(finding)]),
    finding.segment && h("p.segment", h("span.quiet", "Only where "), h("bdi.name", finding.segment)),
    h("p.message", finding.message),
    finding.cause && !inGroup && h("p.note", h("b", "Shared cause: "), finding.cause.message),
    finding.note && h("p.note", h("b", "Accepted: "), finding.note),
    schemaChange && schemaDetails(schemaChange, finding.message),
  );
  const figure = (finding.metric || finding.firstDay) && h("div.figure");
  // Some metrics can't be drawn, such as the earliest of a column's dates.
  function draw() {
    const charts = [closeUpChart(finding), findingChart(finding)];
    if (charts.some(Boolean)) fill(figure, charts);
    else figure.remove();
  }
  const kind = isOpen(finding) ? finding.severity : "closed";
  const card = h(`article.card.finding.${kind}`, text, figure, findingActions(finding));
  // At once where that is possible, since printing waits for nothing.
  if (figure && table.detail) draw();
  else if (figure) load(table).then(draw);
  return card;
}

function columnLinks({ table, columns }) {
  const link = (name) => (columnNamed(table, name) ? columnLink(table, name) : h("span.name", name));
  const rest = columns.length - MOST_COLUMN_LINKS;
  const more = h(
    "button.link",
    { type: "button", onclick: () => takeFocus(fill(links, joined(columns.map(link), ", "))) },
    `${rest} more`,
  );
  const links = h("span", joined([...columns.slice(0, MOST_COLUMN_LINKS).map(link), rest > 0 && more], ", "));
  return links;
}

function findingActions(finding) {
  const drawer = h("div.drawer");
  function flip() {
    const opens = query.getAttribute("aria-expanded") === "false";
    query.setAttribute("aria-expanded", opens);
    fill(drawer, opens && h("pre", { tabindex: 0 }, finding.sql));
  }
  const query = h("button.small.toggle", { type: "button", "aria-expanded": false, onclick: flip }, "Query");
  const buttons = h(
    "div.actions",
    finding.sql && [copyButton("Copy query", finding.sql), query],
    isOpen(finding) && pickBox("Accept", [finding]),
    h("code.quiet", { title: "The finding's id" }, finding.id),
  );
  return [buttons, drawer];
}

function schemaDetails(change, message) {
  const isReasonSaid = message.toLowerCase().includes(change.riskReason.toLowerCase());
  const dependent = ({ name, kind, distance, owners }) =>
    h(
      "li",
      h("span.name", name),
      h(
        "span.quiet",
        ` ${[kind, distance > 1 && `${distance} steps away`, owners.length && `owned by ${owners.join(", ")}`].filter(Boolean).join(", ")}`,
      ),
    );
  const names = joined(
    [change.oldName, change.column].map((name) => name && h("span.name", name)),
    " → ",
  );
  const types = [...new Set([change.oldType, change.newType].filter(Boolean))].join(" → ");
  const details = facts([
    [sentenceCase(change.change), [names, types && ` (${types}${change.typeChange ? `, ${change.typeChange}` : ""})`]],
    [
      "How sure",
      (change.confidence !== "certain" || change.evidence) &&
        joined([sentenceCase(change.confidence), change.evidence], ": "),
    ],
    ["Risk", [h("b", sentenceCase(change.risk), ". "), !isReasonSaid && change.riskReason]],
    ["Possible impact", change.possibleImpact],
    ["Next action", change.nextAction],
    change.dependents.length
      ? [USES[change.use], h("ul", change.dependents.map(dependent))]
      : ["Lineage", USES[change.use]],
    ["Worded by", change.wordedBy !== "template" && change.wordedBy],
  ]);
  const attach = change.attachSql.map((statement) => statement.replace(/;?$/, ";")).join("\n");
  return [
    details,
    attach && h("details", h("summary", "Have Snowflake log such changes"), codeBlock("Copy statements", attach)),
  ];
}
