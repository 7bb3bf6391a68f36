// Picking findings to accept, and the settings that do it. One block holds all picks, since YAML takes a key only once.

const PLACES = {
  command: {
    title: "The command",
    keys: ["accepted"],
    how: "Put this in a file, such as settings.yaml, and run year-profiler with --config settings.yaml.",
  },
  workflow: {
    title: "A workflow",
    keys: ["processor", "config", "yearProfile", "accepted"],
    how: "Put this in the workflow's file, under the keys that it has already.",
  },
  catalog: {
    title: "The UI's agent",
    how: "In the catalog, add each table's lines to the description of one of its test cases named Profile by year.",
  },
};
const NO_NOTE = "Accepted in the report.";
const STORED_PICKS = `picks:${location.pathname}`;
const pickKey = (finding) => `${finding.id} ${finding.table.name}`;

/** Each picked finding with its note. They outlast a reload, but not the tab, since the file may be another run's then. */
const picks = new Map();
let picksPlace = "command";

function recallPicks() {
  try {
    const notes = new Map(JSON.parse(sessionStorage.getItem(STORED_PICKS)));
    for (const finding of run.findings.filter(isOpen)) {
      if (notes.has(pickKey(finding))) picks.set(finding, notes.get(pickKey(finding)));
    }
  } catch {
    // A preview in a sandbox has no storage.
  }
  drawPicks();
}

function storePicks() {
  try {
    sessionStorage.setItem(STORED_PICKS, JSON.stringify([...picks].map(([finding, note]) => [pickKey(finding), note])));
  } catch {
    // As above.
  }
}

function pick(findings, isPicked) {
  for (const finding of findings) {
    if (isPicked) picks.set(finding, picks.get(finding) ?? "");
    else picks.delete(finding);
  }
  storePicks();
  drawPicks();
  showPicked(document);
  announce(`${counted(picks.size, "finding")} picked to accept`);
}

/** A page that was left keeps its boxes, so they are brought up to date when it is shown again. */
const showPicked = (node) => node.querySelectorAll(".pick input").forEach((box) => box.update());

function pickBox(label, findings) {
  const box = h("input", { type: "checkbox", onchange: () => pick(findings, box.checked) });
  box.update = () => {
    const count = findings.filter((finding) => picks.has(finding)).length;
    Object.assign(box, { checked: count === findings.length, indeterminate: count > 0 && count < findings.length });
  };
  box.update();
  return h("label.pick", box, label);
}

/** As yaml_text.py: one line, in which OpenMetadata finds no variable to fill in. */
const yamlText = (text) =>
  JSON.stringify(text).replace(/[$\p{C}]|(?! )\p{Z}/gu, (each) => `\\U${each.codePointAt(0).toString(16).padStart(8, "0")}`);

function acceptedText({ keys }) {
  const note = (finding) => picks.get(finding).trim() || NO_NOTE;
  if (!keys) {
    const lines = (findings) => [`For ${findings[0].table.name}:`, ...findings.map((f) => `Dismiss ${f.id}: ${note(f)}`)];
    return groupedBy([...picks.keys()], (finding) => finding.table).flatMap(lines).join("\n");
  }
  const indent = "  ".repeat(keys.length);
  const entry = (each) => `${indent}- ${[...each.entry, `note: ${yamlText(note(each))}`].join(`\n${indent}  `)}`;
  return [...keys.map((key, depth) => `${"  ".repeat(depth)}${key}:`), ...[...picks.keys()].map(entry)].join("\n");
}

function drawPicks() {
  const tray = byId("picks");
  const snippet = h("div");
  function drawSnippet() {
    const { how, keys } = PLACES[picksPlace];
    const join = keys ? " If the file has accepted already, add only the entries beneath it." : "";
    fill(
      snippet,
      h("p.quiet", `${how}${join} Each finding then stays quiet until its numbers move.`),
      codeBlock("Copy settings", acceptedText(PLACES[picksPlace])),
    );
  }
  function item(finding) {
    function write(event) {
      picks.set(finding, event.target.value);
      storePicks();
      drawSnippet();
    }
    function remove() {
      pick([finding], false);
      takeFocus(picks.size ? tray.querySelector("summary") : view);
    }
    const note = { type: "text", placeholder: "Why this is fine", "aria-label": "Why this is fine", oninput: write };
    return h(
      "li",
      h("p", severityBadge(finding.severity), " ", h("bdi.name", finding.table.name), ": ", finding.message),
      h(
        "div.actions",
        Object.assign(h("input", note), { value: picks.get(finding) }),
        h("button.small", { type: "button", onclick: remove }, "Remove"),
      ),
    );
  }
  function choose(key) {
    picksPlace = key;
    drawSnippet();
  }
  const places = Object.entries(PLACES).map(([key, { title }]) => [key, title]);
  const severities = countsText(severityCounts([...picks.keys()]));
  drawSnippet();
  tray.hidden = picks.size === 0;
  fill(
    tray,
    picks.size > 0 && [
      h("summary", `${counted(picks.size, "finding")} picked to accept: ${severities}`),
      h("ul", [...picks.keys()].map(item)),
      h("div.filters", choice("Where it runs", places, picksPlace, choose)),
      snippet,
    ],
  );
}
