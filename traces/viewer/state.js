// Each node's fields, and the messages in flight, at one step.

const MOST_CARDS = 40;
const FEW_FIELDS = 6; // a node with more hides those that never change, until they are asked for

const words = (text) => text.match(/[^\s,:{}[\]]+|[^]/g) ?? [];
const wholeMessages = (text) => text ? items(text).flatMap((item) => [", ", item]).slice(1) : [];

function entry(name, text, change, split = words) {
  return html("div", { class: classes({ entry: true, changed: change }) }, html("span", {}, change ? "▸ " + name : name),
    html("code", {}, !change ? text : text ? difference(split(change.from ?? ""), split(text)) : [html("del", {}, change.from), html("i", {}, "gone")]));
}

// difference strikes out what a change removed, and stresses what it added.
function difference(a, b) {
  const most = Math.min(a.length, b.length);
  let head = 0, tail = 0;
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const middle = (tag, pieces) => head + tail < pieces.length && html(tag, {}, pieces.slice(head, pieces.length - tail).join(""));
  return [b.slice(0, head).join(""), middle("del", a), middle("ins", b), b.slice(b.length - tail).join("")];
}

function showState(cursor, only) {
  const changes = cursor.step > 0 ? steps[cursor.step].changes : [];
  const changeOf = (node, field) => changes.find((c) => c.node === node && c.field === field);

  const emptied = changes.filter((c) => linkSender(c.field) && !c.to).map((c) => ({ from: linkSender(c.field), to: c.node, field: c.field }));
  const flying = [...cursor.inFlight(), ...emptied].filter((link) => !only || link.from === only || link.to === only)
    .map((link) => ({ ...link, change: changeOf(link.to, link.field) }));
  fill($("flight"), flying.length === 0 ? html("p", { class: "soft" }, "Nothing") :
    firstOf(flying, (link) => link.change, "links", (link) => entry(`${link.from} → ${link.to}`, link.text, link.change, wholeMessages)));

  let hides = false;
  const changed = new Set(changes.filter((c) => !linkSender(c.field)).map((c) => c.node));
  fill($("state"), firstOf(only ? [only] : actors, (name) => changed.has(name), "nodes", (name) => {
    const fields = cursor.state.get(name), removed = fields.has("(down)") ? [] : changes.filter((c) => c.node === name).map((c) => c.field);
    const names = [...new Set([...fields.keys(), ...removed])].filter((field) => !linkSender(field))
      .sort().sort((a, b) => (a === "(disk)") - (b === "(disk)"));
    const shown = names.filter((field) => $("constants").checked || names.length <= FEW_FIELDS || varying.has(field));
    hides ||= shown.length < names.length;
    return shown.length > 0 && html("div", { class: "fields", "data-node": name }, html("h3", {}, name, roles.get(name) !== "node" && html("span", { class: "soft" }, " " + roles.get(name))),
      shown.map((field) => entry(field, fields.get(field), changeOf(name, field))));
  }));
  $("constants").parentElement.hidden = !hides && !$("constants").checked;
}

// firstOf renders a short list as it is. Of a long one it renders a part, with what changed first.
function firstOf(list, isChanged, noun, render) {
  if (list.length > 2) list = list.toSorted((a, b) => Boolean(isChanged(b)) - Boolean(isChanged(a)));
  return [list.slice(0, MOST_CARDS).map(render),
    list.length > MOST_CARDS && html("p", { class: "soft" }, `${count(list.length - MOST_CARDS)} more ${noun}: use the filter to see one node`)];
}
