// What is expected of a table, and how to switch each expectation off.

const ORIGINS = { learned: "Learned", declared: "Declared", settings: "Your rule" };

/** The worst severity among the open findings that say it is broken, if there are any. */
function breakOf(table, { name }) {
  const own = table.findings.filter((finding) => isOpen(finding) && finding.expectation === name);
  return SEVERITIES.find((severity) => own.some((finding) => finding.severity === severity));
}

const isAlarm = (severity) => severity === "critical" || severity === "warning";

function holdsIn(share, severity) {
  const badge = severity && h(`span.badge.${severity}`, mark(severity), isAlarm(severity) ? "Broken" : "Exceptions");
  return h("span", badge, " ", share == null ? h("span.quiet", "not checked") : `${percent(share)} of rows`);
}

function switchOff({ name, setting }) {
  const how = "Add this to your settings. In a workflow, they are under processor.config.yearProfile.";
  return [
    h("code", h("bdi", name)),
    h("details", h("summary", "Switch off"), h("p.quiet", how), codeBlock("Copy settings", setting)),
  ];
}

function expectationList(table, expectations) {
  const isBroken = (each) => isAlarm(breakOf(table, each));
  const columns = [
    { title: "Expectation", cell: (each) => h("div.prose", each.sentence) },
    { title: "Holds in", number: true, cell: (each) => holdsIn(each.share, breakOf(table, each)) },
    { title: "Origin", cell: (each) => ORIGINS[each.origin] },
    { title: "Name", cell: (each) => h("div.prose", switchOff(each)) },
  ];
  const ordered = [...expectations].sort((a, b) => isBroken(b) - isBroken(a));
  return (
    ordered.length > 0 &&
    section(
      "Expectations",
      h("p.quiet", "Each run checks these. A wrong one can be switched off by its name."),
      h("div.stacked.expectations", listing("Expectations", columns, ordered, 25)),
    )
  );
}
