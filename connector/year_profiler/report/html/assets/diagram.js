// Tables and their keys as boxes and lines. Widths are in percent, so that it fits a sheet with no smaller type.

const LINE_ROOM = 0.3;
const tablesByName = new Map(run.tables.map((table) => [table.name, table]));

function diagram(keys, current) {
  const { boxes, routes, layerCount, height } = layOut(keys);
  const width = layerCount + (layerCount - 1) * LINE_ROOM;
  const left = (slot) => slot.layer * (1 + LINE_ROOM);
  const shared = sharedStart(boxes.map((box) => box.name));
  const drawn = keys
    .filter((key) => key.child !== key.parent)
    .sort((a, b) => isAlarm(a.severity) - isAlarm(b.severity));
  const lines = new Map(drawn.map((key) => [key, keyLine(key, routes.get(key), left)]));
  const tableAt = (box) => {
    const style = { left: `${(100 * left(box)) / width}%`, top: `${box.top}px`, width: `${100 / width}%` };
    const ends = drawn.filter((key) => key.parent === box.name).map((key) => routes.get(key)[0].layer < box.layer);
    const light = (isOn) => () =>
      lines.forEach((line, key) => line.classList.toggle("lit", isOn && [key.child, key.parent].includes(box.name)));
    const node = h(
      "div.box",
      {
        style,
        onpointerenter: light(true),
        onpointerleave: light(false),
        onfocusin: light(true),
        onfocusout: light(false),
      },
      boxTitle(box.name, box.name.slice(shared.length)),
      box.keys.map(keyRow),
    );
    node.classList.toggle("from-left", ends.includes(true));
    node.classList.toggle("from-right", ends.includes(false));
    node.classList.toggle("current", box.name === current);
    return node;
  };
  const canvas = h(
    "div.canvas",
    { style: { "--width": width, height: `${height}px` } },
    svg("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true }, [
      ...lines.values(),
    ]),
    [...boxes].sort((a, b) => a.layer - b.layer || a.top - b.top).map(tableAt),
  );
  return h("div.card.scroll.diagram", { tabindex: 0, role: "group", "aria-label": "Tables and their keys" }, canvas);
}

/** The leading parts that all the dotted names have, such as their database and schema. */
function sharedStart([first, ...rest]) {
  const starts = [...first.matchAll(/\./g)].map((dot) => first.slice(0, dot.index + 1));
  return starts.findLast((start) => rest.every((name) => name.startsWith(start))) ?? "";
}

function boxTitle(name, label) {
  if (!tablesByName.has(name))
    return h("div.head.outside", { title: `${name} isn't in this report.` }, h("bdi", label));
  return h("a.head", { href: address("table", name), title: name }, h("bdi", label));
}

function keyRow({ columns, child, parent, sentence, severity }) {
  return h(
    `div.key${isAlarm(severity) ? `.is-broken.${severity}` : ""}`,
    { title: sentence },
    h("bdi", columns.join(", ")),
    h("span.unseen", ` refers to ${parent}. `),
    child === parent && h("span", { "aria-hidden": true }, "↺"),
    isAlarm(severity) && h("b", mark(severity), h("span", " broken")),
  );
}

/** From the key's row to its parent's title. */
function keyLine(key, [from, ...rest], left) {
  const isForward = rest[0].layer > from.layer;
  const [enter, leave] = isForward ? [0, 1] : [1, 0];
  let [x, y] = [left(from) + leave, from.top + BOX_HEAD + (from.keys.indexOf(key) + 0.5) * BOX_ROW];
  let path = `M${x} ${y}`;
  for (const slot of rest) {
    const [toX, toY] = [left(slot) + enter, slot.top + (slot.height && BOX_HEAD / 2)];
    const half = (x + toX) / 2;
    path += `C${half} ${y} ${half} ${toY} ${toX} ${toY}`;
    [x, y] = [left(slot) + leave, toY];
    if (!slot.height) path += `H${x}`;
  }
  return svg(`path.key-line${isAlarm(key.severity) ? `.is-broken.${key.severity}` : ""}`, { d: path });
}
