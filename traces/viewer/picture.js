// The picture of the system at one step.

const captioned = actors.length <= 12; // otherwise the key explains the outlines
const MOST_LABELS = 12; // above this, links in use are drawn without their messages

// pointerFields lists the fields that name other nodes: first those that look like the
// directions of edges, and then those that change most often.
function pointerFields() {
  const uses = new Map(), directions = new Set();
  steps.slice(0, 1000).forEach((step, i) => {
    for (const { node, field, to } of step.changes) {
      if (!isOwn(field) || !nodesIn(to).some((other) => other !== node)) continue;
      uses.set(field, (uses.get(field) ?? 0) + (i > 0 ? 1 : 0.1));
      if (/(^|\.)(out|outgoing|parent)$/i.test(field) || leadsOut(to)) directions.add(field);
    }
  });
  const fields = [...uses.keys()].sort((a, b) => directions.has(b) - directions.has(a) || uses.get(b) - uses.get(a));
  return { fields, preferred: directions.size > 0 ? fields[0] : "" };
}

class Picture {
  constructor(box) {
    this.box = box;
  }

  show(cursor, pointer) {
    if (this.width !== this.box.clientWidth) this.layout = layOut(this.width = this.box.clientWidth);
    const { state } = cursor, { height, areas } = this.layout;
    this.spots = new Map([...this.layout.spots(state)].map(([name, spot]) => [name, sized(name, spot)]));
    this.room = new Room(this.width, height, [...this.spots.values()].map((s) => ({ x: s.x, y: s.y + (s.high ? -7 : 7), w: s.w + 16, h: 42 })));
    this.holders = tokenHolders(cursor);
    const placed = (...names) => names.every((name) => this.spots.has(name));
    const cuts = actors.flatMap((name) => nodesIn(state.get(name).get("(cut from)")).map((peer) => [name, peer]))
      .filter(([a, b]) => a !== b && placed(a, b) && (a < b || !nodesIn(state.get(b).get("(cut from)")).includes(a)));
    const isCut = ([a, b]) => cuts.some((cut) => cut.includes(a) && cut.includes(b));
    const pointers = actors.flatMap((name) => nodesIn(state.get(name).get(pointer)).map((peer) => [name, peer])).filter(([a, b]) => a !== b && placed(a, b));
    const addressOf = (name) => nodesIn(state.get(name).get("(at)")).find((at) => roles.get(at) === "address") ?? name;
    const flying = cursor.inFlight().map((link) => ({ ...link, to: addressOf(link.to) })).filter((link) => placed(link.from, link.to));
    const journeys = flying.map((link) => this.journey(link, flying.length <= MOST_LABELS));
    fill(this.box, svg("svg", { width: this.width, height, role: "img", "aria-label": "The system at this step", class: classes({ dense }) },
      areas.map((a) => this.area(a)),
      links.filter((link) => placed(...link) && !isCut(link)).map(([a, b]) => line(this.spots.get(a), this.spots.get(b), "edge")),
      cuts.map(([a, b]) => this.cut(this.spots.get(a), this.spots.get(b))),
      pointers.map(([a, b]) => this.pointer(this.spots.get(a), this.spots.get(b))),
      journeys.map((j) => j.arrow),
      actors.filter((name) => placed(name)).map((name) => this.node(name, state.get(name), steps[cursor.step].node === name)),
      journeys.map((j) => j.label)));
    return [
      flying.length > 0 && keyEntry("in flight", keyArrow("flight")),
      pointers.length > 0 && keyEntry(`points to (${pointer})`, keyArrow("pointer")),
      cuts.length > 0 && keyEntry("failed link", this.cut({ x: 0, y: 7 }, { x: 26, y: 7 })),
      this.holders.size > 0 && keyEntry(tokenHasField ? "has the token" : "got the token and has not passed it on", gem(13, 7)),
      !captioned && Object.entries({ waiting: "is-waiting", holding: "is-holding", down: "down", "away, dozing or paused": "moving" })
        .filter(([, look]) => this.box.querySelector(look === "moving" ? ".moving, .disconnected, .dozing, .paused" : "." + look))
        .map(([text, look]) => keyEntry(text, svg("g", { class: "node " + look }, svg("circle", { class: "body", cx: 13, cy: 7, r: 5 })))),
      cursor.step > 0 && keyEntry("takes this step", svg("rect", { class: "halo", x: 2, y: 1, width: 22, height: 12, rx: 6 })),
    ];
  }

  area({ name, x, y, w, h }) {
    const role = roles.get(name);
    return svg("g", { class: "area " + (role ?? "outside") }, svg("rect", { x, y, width: w, height: h, rx: dense ? 6 : 14 }),
      role !== "station" && svg("text", { x: x + (role ? w / 2 : 10), y: y + 18, "text-anchor": role ? "middle" : "start" },
        role ? name : "moving or offline"));
  }

  cut(a, b) {
    return svg("g", { class: "cut" }, line(a, b), cross({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }));
  }

  pointer(a, b) {
    const end = rim(b, a);
    return svg("g", { class: "pointer" }, line(rim(a, b), towards(end, a, 6)), arrowhead(a, end));
  }

  node(name, fields, acts) {
    const { x, y, w, h, room, label, high } = this.spots.get(name), life = lifeOf(fields), claim = claimOf(fields);
    const isolated = nodesIn(fields.get("(cut from)")).includes(name);
    const flags = [...fields].filter(([field, text]) => isOwn(field) && text === "true" && varying.has(field) && !isTokenField(field)).map(([field]) => field.split(".").at(-1));
    const states = [life, claim, isolated && "cut off"].filter(Boolean), caption = (states.length > 0 ? states : flags).join(", ");
    const box = (name, grow) => svg("rect", { class: name, x: x - w / 2 - grow, y: y - h / 2 - grow, width: w + 2 * grow, height: h + 2 * grow, rx: corner + grow });
    const corner = roles.get(name) === "station" ? 3 : h / 2;
    return svg("g", { class: `node ${life} is-${claim}`, "data-node": name }, svg("title", {}, [name, ...states, ...flags].join(", ")),
      acts && box("halo", 4), box("body", 0),
      label ? svg("text", { class: "name", x, y: y + 4.5 }, label) : life === "down" && cross({ x, y }, 4),
      !label ? acts && svg("text", { class: "caption", x, y: y + 20 }, name) :
        captioned && caption && svg("text", { class: "caption", x, y: y + (high ? -22 : 29) }, shorten((life === "down" ? "✕ " : "") + caption, room, 11)),
      this.holders.has(name) && gem(x + w / 2, y - h / 2));
  }

  // journey draws a link in use. It bends to its left, so that the two directions keep apart.
  journey({ from, to, text }, labelled) {
    const a = this.spots.get(from), b = this.spots.get(to), length = Math.hypot(b.x - a.x, b.y - a.y);
    const overhead = this.layout.areas.length > 0 && a.y === b.y; // along a row of stations, it goes over those between
    const swing = Math.min(length * 0.3, 46), middle = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    const bend = length === 0 ? { x: a.x, y: a.y + (a.high ? 70 : -64) } : overhead ? { x: middle.x, y: a.y - (a.x < b.x ? 88 : 52) } :
      { x: middle.x + (b.y - a.y) / length * swing, y: middle.y - (b.x - a.x) / length * swing };
    const spread = length === 0 ? 36 : 0;
    const start = rim(a, { ...bend, x: bend.x - spread }), end = rim(b, { ...bend, x: bend.x + spread });
    const { path, along } = curve(start, bend, end), arrow = svg("g", { class: "flight" }, path, arrowhead(bend, end));
    if (!labelled) return { arrow };

    const all = items(text), shown = all.find(isToken) ?? all[0];
    const words = shorten(labelOf(shown), 110, 11) + (all.length > 1 ? ` +${all.length - 1}` : "");
    const w = textWidth(words, 11) + 12, h = 18, side = Math.sign(bend.x - middle.x) * (w / 2 - 4);
    this.room.taken.push({ ...towards(end, bend, 4), w: 12, h: 12 });
    const { x, y } = this.room.place(w, h, [[0, 0], [side, 0], [-side, 0], [0, -h], [side, -h], [0, h], [side, h]].flatMap(([dx, dy]) =>
      [0.5, 0.62, 0.38, 0.72, 0.28].map(along).map((p) => ({ x: p.x + dx, y: p.y + dy }))));
    return { arrow, label: svg("g", { class: "parcel" }, svg("title", {}, text), svg("rect", { x: x - w / 2, y: y - h / 2, width: w, height: h, rx: 3 }), svg("text", { x, y: y + 4 }, words)) };
  }
}

function sized(name, spot) {
  if (dense && roles.get(name) !== "station") return { ...spot, w: 9, h: 9 };
  const label = shorten(name, spot.room - 12, 13, 700);
  return { ...spot, label, w: Math.max(36, textWidth(label, 13, 700) + 14), h: dense ? 16 : 26 };
}

// rim is where a line to another place leaves a node's box.
function rim(box, other) {
  const share = 1 / Math.max(Math.abs(other.x - box.x) / (box.w / 2 + 3), Math.abs(other.y - box.y) / (box.h / 2 + 3), 1);
  return { x: box.x + (other.x - box.x) * share, y: box.y + (other.y - box.y) * share };
}

const gem = (x, y) => svg("path", { class: "gem", d: `M${x} ${y - 7}l7 7l-7 7l-7 -7z` });
