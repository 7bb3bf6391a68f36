// Findings as cards, alone or grouped by their cause.

const CARDS_AT_ONCE = 20;
const MOST_COLUMN_LINKS = 4;
const MOST_SPANS = 3;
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
  const entry = (members) => h("li", members.length > 1 ? causeGroup(members) : findingCard(members[0]));
  return paged([...entries.values()], CARDS_AT_ONCE, entry, h("ol.findings"));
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
  return h(
    "div.cause",
    h(
      "header",
      severityBadge(severity),
      h("h3", "One cause in ", cause.tables.length > 1 ? counted(cause.tables.length, "table") : h("bdi.name", cause.tables[0])),
      h("code.quiet", { title: "The cause's id" }, cause.id),
    ),
    h("p.story", cause.message),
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
  const draw = (charts) => (charts.some(Boolean) ? fill(figure, charts) : figure.remove());
  if (figure) load(table).then(() => draw([closeUpChart(finding), findingChart(finding)]));
  return h(
    `article.card.finding.${isOpen(finding) ? finding.severity : "closed"}`,
    text,
    figure,
    findingActions(finding),
  );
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
  const toggles = [];
  function toggle(label, content) {
    function flip() {
      const opens = button.getAttribute("aria-expanded") === "false";
      toggles.forEach((each) => each.setAttribute("aria-expanded", opens && each === button));
      if (opens && label === "Accept") picked.add(finding);
      else picked.delete(finding);
      fill(drawer, opens && content());
      redrawAcceptances();
    }
    const button = h("button.small.toggle", { type: "button", "aria-expanded": false, onclick: flip }, label);
    toggles.push(button);
    return button;
  }
  const buttons = h(
    "div.actions",
    finding.sql && [
      copyButton("Copy query", finding.sql),
      toggle("Query", () => h("pre", { tabindex: 0 }, finding.sql)),
    ],
    isOpen(finding) && toggle("Accept", () => acceptance(finding)),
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
