// What the trace says, and what follows from it.

const trace = JSON.parse($("trace").textContent);
const { steps, messages, nodes, links = [], loop } = trace;
const lastStep = steps.length - 1;
const roles = new Map(nodes.map((n) => [n.name, n.role]));
const named = (...wanted) => nodes.filter((n) => wanted.includes(n.role)).map((n) => n.name);
const actors = nodes.filter((n) => n.role !== "address" && n.role !== "clock").map((n) => n.name);

const linkSender = (field) => /^\(from (.*)\)$/s.exec(field)?.[1];
const isOwn = (field) => !field.startsWith("(");

// A Cursor holds the state after a step, and moves to any other.
class Cursor {
  step = -1;
  state = new Map(nodes.map((n) => [n.name, new Map()]));

  moveTo(step) {
    while (this.step < step) for (const c of steps[++this.step].changes) this.set(c, c.to);
    while (this.step > step) for (const c of steps[this.step--].changes) this.set(c, c.from);
  }

  set({ node, field }, text) {
    if (text) this.state.get(node).set(field, text);
    else this.state.get(node).delete(field);
  }

  // inFlight lists the links that hold something.
  inFlight() {
    return [...this.state].flatMap(([to, fields]) =>
      [...fields].map(([field, text]) => ({ from: linkSender(field), to, field, text })).filter((link) => link.from));
  }
}

// lifeOf says in a word why a node is not at work as usual.
function lifeOf(fields) {
  return ["down", "paused", "disconnected", "dozing"].find((word) => fields.has(`(${word})`)) ??
    (fields.get("(at)") === "none" ? "moving" : "");
}

const claimOf = (fields) => /^(waiting|holding)\b/.exec(fields.get("(client)") ?? "")?.[1] ?? "";

// items splits a list at the commas that are in no bracket and no string.
function items(list) {
  const found = [""];
  let depth = 0;
  for (const [piece] of list.matchAll(/"(?:\\.|[^"\\])*"|, |[^]/g)) {
    depth += "[{(".includes(piece) - "]})".includes(piece);
    if (piece === ", " && depth === 0) found.push("");
    else found[found.length - 1] += piece;
  }
  return found;
}

// nodesIn returns the nodes in a value that is a node, a list or set of them, or
// a list of edges that each name a peer and say whether they lead out.
function nodesIn(text = "") {
  if (roles.has(text)) return [text];
  if (!/^(\[.+\]|\{.+\})$/s.test(text)) return [];
  const peerOf = (edge) => edge.split(/[{}]|[,:] /).find((word) => roles.has(word));
  return items(text.slice(1, -1)).map((item) => leadsOut(item) ? peerOf(item) : item.replace(/: (true|\{\})$/, "")).filter((item) => roles.has(item));
}

const leadsOut = (edge) => /\bout(going)?: true\b/i.test(edge);

// kindOf shortens a message to the name of its type.
const kindOf = (text) => /^\[?([^{(\]]+)/.exec(text)?.[1] ?? text;

// typesIn lists the types of struct in a text, from the outside in.
const typesIn = (text) => [...new Set(text.match(/\b\w+(?=\{)/g))];

// labelOf names a message. If all are of one type, that is an envelope, and what it holds says more.
const enveloped = messages.every((m) => m.notice || kindOf(m.text) === kindOf(messages[0].text));
const labelOf = (text) => (isToken(text) ? "◆ " : "") + (enveloped && typesIn(text)[1] || kindOf(text));

// brief splits a sentence around the fields of its message. If they are over a length, it keeps only the types in them.
function brief(text, longest) {
  const [before, fields = "", after = ""] = text.split(/(\{.*\})/s), types = typesIn(fields).join(", ");
  return [before, fields.length <= longest ? fields : `{${types.length <= longest ? types : ""}…}`, after];
}

// The token is known by its usual names, as a message and as a field.
const isToken = (message) => /^(unreceived )?(token|object|loan|giveBack|missed|pass|transfer|parcel)$/i.test(kindOf(message));
const isTokenField = (field) => /(^|\.)(has|((has|holds?)_?)?(token|object))$/i.test(field);
const tokenHasField = steps[0].changes?.some((c) => isTokenField(c.field));

// tokenHolders lists who has the token. If no field says so, it is whoever got it and has not passed it on.
function tokenHolders({ state, step }) {
  const isSet = ([field, text]) => isTokenField(field) && !/^(false|nil|none|0|""|\[\]|\{\})$/.test(text);
  if (tokenHasField) return new Set(actors.filter((name) => [...state.get(name)].some(isSet)));
  const holders = new Set();
  for (const s of steps.slice(0, step + 1)) {
    for (const m of s.ended) if (m.token && !m.lost) holders.add(m.to);
    for (const m of s.sent) if (m.token) holders.delete(m.from);
    if (s.kind === "node-fail") holders.delete(s.node);
  }
  return holders;
}

for (const step of steps) Object.assign(step, { lines: step.lines ?? [], changes: step.changes ?? [], sent: [], ended: [] });
for (const m of messages) {
  m.token = isToken(m.text);
  steps[m.sent].sent.push(m);
  steps[m.ended]?.ended.push(m);
}

// spans gives each node the stretches of steps in which describe says the same of it.
function spans(describe) {
  const cursor = new Cursor();
  const all = new Map(nodes.map((n) => [n.name, [{ from: 0, to: Infinity, word: "" }]]));
  steps.forEach((step, i) => {
    cursor.moveTo(i);
    for (const { node, field } of step.changes) {
      if (isOwn(field) || linkSender(field)) continue;
      const word = describe(cursor.state.get(node)), open = all.get(node).at(-1);
      if (word === open.word) continue;
      open.to = i;
      all.get(node).push({ from: i, to: Infinity, word });
    }
  });
  return all;
}

const involves = (step, node) => step.node === node || step.changes.some((c) => c.node === node && !linkSender(c.field)) ||
  step.sent.some((m) => m.to === node) || step.ended.some((m) => m.to === node || m.lost && m.from === node);

// varying holds the fields that some step changes, other than by losing them in a crash and getting them back.
const varying = new Set();
{
  const first = new Map(nodes.map((n) => [n.name, new Map()]));
  for (const c of steps[0].changes) first.get(c.node).set(c.field, c.to);
  for (const { kind, changes } of steps.slice(1)) {
    for (const c of changes) if (c.to ? c.to !== first.get(c.node).get(c.field) : kind !== "node-fail") varying.add(c.field);
  }
}
