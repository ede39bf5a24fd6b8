// The space-time diagram: a row for each step, and a lane for each node. It holds
// only the rows near the current step, so its cost does not grow with the trace.

const PAGE = 80; // rows
const MOST_LANES = 12; // above this, a node that does nothing in these rows has no lane
const MOST_LINES = 8; // in a row that is not the start

const STEP_WORDS = {
  timer: "timer", doze: "dozes", "node-fail": "crashes", "node-recover": "restarts", "link-fail": "link fails",
  "link-recover": "link works", duplicate: "duplicate", pause: "pauses", resume: "resumes",
};

const lives = spans(lifeOf), claims = spans(claimOf);

class Diagram {
  rows = new Map(); // by step
  arrows = [];

  constructor(box, choose) {
    Object.assign(this, { box, choose });
  }

  // list sets the steps to show, in order.
  list(shown) {
    this.shown = shown;
    this.rows.clear();
  }

  show(step) {
    const index = Math.max(0, this.shown.findLastIndex((s) => s <= step)), near = this.shown[index];
    if (!this.rows.has(near)) this.draw(clamp(0, index - PAGE / 2, this.shown.length - PAGE));
    for (const [s, row] of this.rows) row.setAttribute("aria-current", s === step ? "step" : false);
    for (const { m, drawn } of this.arrows) drawn.classList.toggle("now", m.sent <= step && (m.ended < 0 || step <= m.ended));
    this.band.setAttribute("y", this.rows.get(near).offsetTop);
    this.band.setAttribute("height", near === step ? this.rows.get(near).offsetHeight : 0);
    this.reveal(near);
  }

  reveal(step) {
    const { box } = this, row = this.rows.get(step), x = this.x.get(steps[step].node), margin = 40;
    const below = step === lastStep ? box.scrollHeight : row.offsetTop + row.offsetHeight + margin;
    box.scrollTop = clamp(below - box.clientHeight, box.scrollTop, Infinity);
    box.scrollTop = Math.min(box.scrollTop, row.offsetTop - this.header.offsetHeight - (step === 0 ? margin : 4));
    if (x) box.scrollLeft = clamp(x + margin + this.textWidth - box.clientWidth, box.scrollLeft, x - margin);
  }

  draw(first) {
    const page = this.shown.slice(first, first + PAGE), [top, bottom] = [page[0], page.at(-1)];
    const seen = [...new Set(page.flatMap((s) => [...steps[s].sent, ...steps[s].ended]))];
    const busy = new Set([...page.map((s) => steps[s].node), ...seen.flatMap((m) => [m.from, m.to])]);
    const lanes = nodes.filter(({ name, role }) => role !== "clock" && (busy.has(name) || role !== "address" && actors.length <= MOST_LANES));

    const room = this.box.clientWidth, leastText = clamp(165, room * 0.46, 400);
    this.lane = clamp(28, Math.floor((room - leastText) / lanes.length), 130);
    this.textWidth = Math.max(leastText, room - this.lane * lanes.length);
    this.width = this.lane * lanes.length;
    this.x = new Map(lanes.map(({ name }, i) => [name, (i + 0.5) * this.lane]));
    const upright = lanes.some(({ name }) => textWidth(name, 12, 700) > this.lane - 4);
    this.header = html("div", { class: classes({ lanes: true, upright }) }, html("b", {}, "What happens"),
      lanes.map(({ name, role }) => html("span", { title: role }, name)));

    const more = (index, text) => {
      const button = html("button", { class: "more" }, text);
      button.onclick = () => this.choose(this.shown[index]);
      return index in this.shown && button;
    };
    this.rows = new Map(page.map((s) => [s, this.row(s)]));
    const cycleStart = page.find((s) => s > loop);
    const cycleBanner = banner("cycle", loop + 1 === lastStep ? "↻ The cycle: this step repeats for ever" : `↻ The cycle: steps ${count(loop + 1)} to ${count(lastStep)} repeat for ever`);
    const sheet = html("div", { class: "sheet", style: `--text:${this.textWidth}px;--lane:${this.lane}px;width:${this.textWidth + this.width}px` },
      this.header, more(first - 1, "↑ Earlier steps"),
      page.map((s) => [s === cycleStart && cycleBanner, this.rows.get(s)]),
      more(first + PAGE, "↓ Later steps"), bottom === this.shown.at(-1) && ending());
    fill(this.box, sheet);

    const last = this.rows.get(bottom);
    this.edge = { top: this.rows.get(top).offsetTop, bottom: last.offsetTop + last.offsetHeight };
    this.heights = page.map((s) => [s, this.rows.get(s).offsetTop + this.rows.get(s).offsetHeight / 2]);
    this.band = svg("rect", { class: "band", width: this.width });
    this.room = new Room(this.width, this.edge.bottom, [...this.x.values()].map((x) => ({ x, y: 0, w: 1, h: 2 * this.edge.bottom })));
    if (cycleStart) this.room.taken.push({ x: 0, y: cycleBanner.offsetTop + cycleBanner.offsetHeight / 2, w: 2 * this.width, h: cycleBanner.offsetHeight });
    this.arrows = seen.filter((m) => this.x.has(m.from) && this.x.has(m.to)).map((m) => this.arrow(m));
    const cycleTop = this.rows.get(cycleStart)?.offsetTop;
    sheet.append(svg("svg", { width: this.width, height: this.edge.bottom, "aria-hidden": true },
      cycleStart && svg("rect", { class: "cycle", y: cycleTop, width: this.width, height: this.edge.bottom - cycleTop }), this.band,
      lanes.map(({ name }) => this.lifeline(name, top, bottom)), this.arrows.map((a) => a.drawn), page.map((s) => this.mark(s)),
      page.map((s) => this.stepLabel(s)), this.arrows.length <= 3 * PAGE && this.arrows.map((a) => this.messageLabel(a))));
  }

  row(s) {
    const step = steps[s], most = s === 0 ? 2 * MOST_LINES : MOST_LINES, hidden = step.lines.length - most;
    const row = html("div", { class: classes({ row: true, fault: step.fault, aside: !step.cause, cycle: s > loop }), "data-step": s },
      html("div", {}, html("b", {}, s === 0 ? "0" : count(s)), html("div", {},
        s === 0 && html("p", {}, "The start"),
        step.lines.slice(0, most).map((l, i) => html("p", { class: l.kind }, l.kind === "lost" ? "✕ " : step.fault && i === 0 && "▲ ", this.sentence(l.text))),
        hidden > 0 && html("p", { class: "soft", title: step.lines.slice(most).map((l) => l.text).join("\n") }, `and ${count(hidden)} more`),
        !step.cause && html("p", { class: "tag" }, "off the causal path"))));
    row.onclick = () => this.choose(s);
    return row;
  }

  // sentence tones down the fields of a message, so that the words around them stand out.
  sentence(text) {
    const [before, fields, after] = brief(text, $("whole").checked ? Infinity : this.textWidth / 7);
    return [before, fields && html("small", { title: text }, fields), after];
  }

  // y is the height of a step. One that has no row lies just above the next that has.
  y(step) {
    if (step < 0 || step > this.heights.at(-1)[0]) return this.edge.bottom;
    const [s, y] = this.heights.find(([s]) => s >= step);
    return s === step ? y : this.rows.get(s).offsetTop;
  }

  lifeline(name, top, bottom) {
    const x = this.x.get(name), within = (span) => span.from <= bottom && span.to >= top;
    return [
      lives.get(name).filter(within).map(({ from, to, word }) => line({ x, y: this.y(from) }, { x, y: this.y(to) }, "life " + word)),
      claims.get(name).filter((span) => span.word && within(span)).map(({ from, to, word }) =>
        svg("rect", { class: word, x: x - 5, y: this.y(from), width: 10, height: this.y(to) - this.y(from), rx: 2 })),
    ];
  }

  arrow(m) {
    const a = { x: this.x.get(m.from), y: this.y(m.sent) }, b = { x: this.x.get(m.to), y: this.y(m.ended) };
    const unfinished = !this.rows.has(m.ended), toSelf = m.from === m.to;
    if (m.ended < 0) b.y = Math.min(b.y - 3, a.y + 26); // a stub, so that it hides nothing
    if (toSelf) b.x += 4;
    const bend = { x: toSelf ? a.x + Math.min(60, this.lane * 0.8) : (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    const end = towards(b, bend, toSelf ? 3 : m.lost || unfinished ? Math.min(18, this.lane / 3) : 7), { path, along } = curve(a, bend, end);
    this.room.taken.push({ ...towards(end, bend, m.lost ? 0 : 4), w: 12, h: 12 });
    const drawn = svg("g", { class: classes({ message: true, lost: m.lost, notice: m.notice, unfinished: m.ended < 0, token: m.token }) },
      svg("title", {}, m.text), path, m.lost ? cross(end) : arrowhead(bend, end));
    return { m, drawn, along };
  }

  mark(s) {
    const step = steps[s], at = { x: this.x.get(step.node), y: this.y(s) };
    if (!at.x) return s > 0 && line({ x: 0, y: at.y }, { x: this.width, y: at.y }, "tick");
    this.room.taken.push({ ...at, w: 14, h: 14 });
    return svg("g", { class: classes({ mark: true, fault: step.fault, aside: !step.cause }) },
      step.kind === "node-fail" ? cross(at, 6) : step.fault ? svg("path", { d: `M${at.x} ${at.y - 7}l7 12h-14z` }) : svg("circle", { cx: at.x, cy: at.y, r: 4 }));
  }

  // label writes words at the best of some places. The row says it all anyway, so a label with no room is left out.
  label(words, kind, places) {
    const text = shorten(words, Math.min(130, this.width - 4), 11), w = textWidth(text, 11) + 2;
    const { x, y, covered } = this.room.place(w, 12, places(w));
    if (covered > 30) return void this.room.taken.pop();
    return svg("text", { class: "label " + kind, x, y: y + 4 }, text);
  }

  stepLabel(s) {
    const step = steps[s], x = this.x.get(step.node), y = this.y(s);
    const place = step.changes.find((c) => c.field === "(at)" && c.node === step.node);
    const words = place ? (place.to === "none" ? `leaves ${place.from}` : `at ${place.to}`) : STEP_WORDS[step.kind];
    const crowded = Math.sign([...step.sent, ...step.ended].reduce((sum, m) => sum + (this.x.get(m.from) + this.x.get(m.to) - 2 * x || 0), 0)) || -1;
    return x && words && this.label(words, step.fault ? "fault" : "", (w) =>
      [0, -15, 15].flatMap((dy) => [-crowded, crowded].map((side) => ({ x: x + side * (w / 2 + 10), y: y + dy }))));
  }

  messageLabel({ m, along }) {
    return this.rows.has(m.sent) && !m.notice && this.label(labelOf(m.text), "", (w) =>
      [1, -1].flatMap((side) => [0.45, 0.3, 0.6, 0.75].map((t) => { // just clear of the line, above it if there is room
        const p = along(t), d = towards({ x: 0, y: 0 }, { x: along(t + 0.01).x - p.x, y: along(t + 0.01).y - p.y }, 1);
        const away = side * (Math.sign(d.x) || 1) * (Math.abs(d.y) * w / 2 + Math.abs(d.x) * 6 + 2);
        return { x: p.x + d.y * away, y: p.y - d.x * away };
      })));
  }
}

const banner = (kind, text) => html("div", { class: "banner " + kind }, html("span", {}, text));

function ending() {
  if (loop === lastStep) return banner("cycle", "■ A dead end: the run may stay in this state for ever");
  if (loop < lastStep) return banner("cycle", `↻ The state is again that after step ${count(loop)}`);
  return trace.violation && banner("violation", "✕ " + verdict);
}

// diagramKey explains the signs that this trace needs.
function diagramKey() {
  const used = new Set([...lives.values(), ...claims.values()].flat().map((span) => span.word));
  const bar = (word) => used.has(word) && keyEntry(word === "holding" ? "in the critical section" : word, svg("rect", { class: word, x: 8, y: 1, width: 10, height: 12, rx: 2 }));
  const life = (text, ...words) => words.some((word) => used.has(word)) && keyEntry(text, line({ x: 0, y: 7 }, { x: 26, y: 7 }, "life " + words[0]));
  return [
    messages.length > 0 && keyEntry("message", keyArrow("message")),
    messages.some((m) => m.notice) && keyEntry("notice from the network", keyArrow("message notice")),
    messages.some((m) => m.ended < 0) && keyEntry("still in flight at the end", keyArrow("message unfinished")),
    messages.some((m) => m.lost) && keyEntry("lost", svg("g", { class: "message lost" }, line({ x: 0, y: 7 }, { x: 19, y: 7 }), cross({ x: 19, y: 7 }))),
    steps.some((s) => s.fault) && keyEntry("fault or move", svg("g", { class: "mark fault" }, svg("path", { d: "M13 1l7 12h-14z" }))),
    bar("waiting"), bar("holding"), life("down", "down"), life("away, dozing or paused", "moving", "disconnected", "dozing", "paused"),
  ];
}
