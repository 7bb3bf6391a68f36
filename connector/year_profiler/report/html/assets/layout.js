// Places for the tables of a diagram: in layers, with each table to the left of those that it refers to.

const [BOX_HEAD, BOX_ROW, BOX_FOOT, BOX_GAP] = [32, 22, 6, 16];
const SWEEPS = 4;

/** By table, its layer. A key that would close a circle is left out of account. */
function layersOf(names, keys) {
  const [order, seen] = [[], new Set()];
  const parentsOf = (name) => keys.filter((key) => key.child === name).map((key) => key.parent);
  function visit(name) {
    if (seen.has(name)) return;
    seen.add(name);
    parentsOf(name).forEach(visit);
    order.unshift(name);
  }
  names.forEach(visit);
  const later = (name) => parentsOf(name).filter((parent) => order.indexOf(parent) > order.indexOf(name));
  const layers = new Map(names.map((name) => [name, 0]));
  for (const name of order) {
    for (const parent of later(name)) layers.set(parent, Math.max(layers.get(parent), layers.get(name) + 1));
  }
  // Each then moves up to its nearest parent, which shortens the lines.
  for (const name of [...order].reverse().filter((each) => later(each).length)) {
    layers.set(name, Math.min(...later(name).map((parent) => layers.get(parent))) - 1);
  }
  return layers;
}

/**
 * Gives each table a box of {name, keys, layer, top, height}, and each key the slots that its line passes.
 * A line that skips a layer has a slot of its own there, so that it runs between the boxes and not behind them.
 */
function layOut(keys) {
  const names = [...new Set(keys.flatMap((key) => [key.child, key.parent]))];
  const layerOf = layersOf(names, keys);
  const boxes = new Map(
    names.map((name) => {
      const own = keys.filter((key) => key.child === name);
      const height = BOX_HEAD + own.length * BOX_ROW + (own.length ? BOX_FOOT : 0);
      return [name, { name, keys: own, layer: layerOf.get(name), height }];
    }),
  );
  const routes = new Map(keys.map((key) => [key, routeOf(boxes.get(key.child), boxes.get(key.parent))]));
  const slots = [...new Set([...routes.values()].flat())];
  const layers = Array.from({ length: Math.max(...layerOf.values()) + 1 }, (_, layer) =>
    slots.filter((slot) => slot.layer === layer),
  );
  const height = Math.max(...layers.map((layer) => sum(layer.map((slot) => slot.height + BOX_GAP)))) - BOX_GAP;
  untangle(layers, [...routes.values()], height);
  const aim = (key) => (routes.get(key)[1] ?? routes.get(key)[0]).top;
  boxes.forEach((box) => box.keys.sort((a, b) => aim(a) - aim(b)));
  return { boxes: [...boxes.values()], routes, layerCount: layers.length, height };
}

function routeOf(from, to) {
  const way = Math.sign(to.layer - from.layer);
  const between = Array.from({ length: Math.max(0, Math.abs(to.layer - from.layer) - 1) }, (_, step) => ({
    layer: from.layer + way * (step + 1),
    height: 0,
  }));
  return from === to ? [from] : [from, ...between, to];
}

/** Moves each slot towards the slots that it is joined to, in sweeps to the right and back. */
function untangle(layers, routes, height) {
  const centre = (slot) => slot.top + slot.height / 2;
  const pairs = routes.flatMap((route) => route.slice(1).map((slot, step) => [route[step], slot]));
  layers.forEach((layer) => stackUp(layer, () => height / 2, height));
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const way = sweep % 2 ? -1 : 1;
    for (const layer of way > 0 ? layers : [...layers].reverse()) {
      const pull = (slot) => {
        const joinedTo = pairs.filter((pair) => pair.includes(slot)).flat();
        const behind = joinedTo.filter((other) => other.layer === slot.layer - way).map(centre);
        return behind.length ? sum(behind) / behind.length : centre(slot);
      };
      const wanted = new Map(layer.map((slot) => [slot, pull(slot)]));
      layer.sort((a, b) => wanted.get(a) - wanted.get(b));
      stackUp(layer, (slot) => wanted.get(slot), height);
    }
  }
}

/** Puts a layer's slots in order, each as near its wanted centre as the others and the height allow. */
function stackUp(layer, wanted, height) {
  let floor = 0;
  for (const slot of layer) {
    slot.top = Math.max(floor, wanted(slot) - slot.height / 2);
    floor = slot.top + slot.height + BOX_GAP;
  }
  const drift = sum(layer.map((slot) => slot.top + slot.height / 2 - wanted(slot))) / layer.length;
  let ceiling = height;
  for (const slot of [...layer].reverse()) {
    slot.top = Math.min(slot.top - Math.max(0, Math.min(drift, layer[0].top)), ceiling - slot.height);
    ceiling = slot.top - BOX_GAP;
  }
}
