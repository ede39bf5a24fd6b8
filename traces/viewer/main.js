// The heading, the controls, and the address that records them.

const MOST_FAULTS = 6; // named in the heading

const namesNode = (text) => text.split(/[\s',:]+/).some((word) => roles.has(word));
const capital = (text) => /^[a-z]+ /.test(text) && !namesNode(text.split(" ")[0]) ? text[0].toUpperCase() + text.slice(1) : text;

// verdict is the sentence that the page opens on. One that names nobody needs its property to make sense.
const verdict = trace.violation && !namesNode(trace.gist) ? `${trace.property} fails: ${trace.gist}` : capital(trace.gist) || trace.headline;

const cursor = new Cursor(), picture = new Picture($("picture")), diagram = new Diagram($("diagram"), go);
const filtered = () => actors[$("filter").value];

function head() {
  document.body.classList.toggle("violation", trace.violation);
  fill($("headline"), (trace.violation ? "✕ " : "") + trace.headline);
  $("headline").hidden = !trace.gist;
  fill($("summary"), verdict);
  fill($("explanation"), capital(trace.detail).split("\n").map((text) => html("span", {}, text)));
  const faults = [...steps.keys()].filter((s) => steps[s].fault && steps[s].cause);
  fill($("faults"), faults.length === 0 ? html("span", { class: "soft" }, "It takes no fault and no move.") : [
    html("span", { class: "soft" }, "Faults and moves:"),
    faults.slice(0, MOST_FAULTS).map((s) => html("a", { href: "#step=" + s }, `▲ ${count(s)}. ${brief(steps[s].lines[0].text, 24).join("")}`)),
    faults.length > MOST_FAULTS && html("span", { class: "soft" }, `and ${count(faults.length - MOST_FAULTS)} more`),
  ]);
  $("given").append(html("p", {}, html("code", {}, trace.settings)), fill(html("div", {}), (trace.assumptions ?? []).map((a) => html("p", {}, "Assumed: " + a))));
  if (trace.porcupine) {
    $("history").hidden = false;
    $("history").append(html("iframe", { title: "The history, as porcupine draws it", sandbox: "allow-scripts", srcdoc: trace.porcupine }));
  }
}

function controls() {
  $("slider").max = lastStep;
  $("filter").append(...actors.map((name, i) => html("option", { value: i }, name)));
  const causes = steps.filter((step) => step.cause).length - 1, pointers = pointerFields();
  fill($("cause-count"), causes === lastStep ? "All steps are on the causal path" : `Only the causal path (${count(causes)} of ${count(lastStep)})`);
  $("causes").parentElement.hidden = loop !== undefined;
  $("causes").disabled = causes === lastStep;
  fill($("pointer"), pointers.fields.map((field) => html("option", { value: field }, field)), html("option", { value: "" }, "none"));
  $("pointing").hidden = pointers.fields.length === 0;
  $("pointer").value = pointers.preferred;
  fill($("diagram-key"), diagramKey(), html("span", { class: "keys" }, "Keys: ← →"));

  const actions = {
    first: () => go(0),
    back: () => go(diagram.shown.findLast((s) => s < cursor.step) ?? 0),
    next: () => go(diagram.shown.find((s) => s > cursor.step) ?? (loop < lastStep && diagram.shown.find((s) => s > loop) || cursor.step)),
    last: () => go(lastStep),
    theme: () => {
      const root = document.documentElement.style;
      root.colorScheme = (root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark";
    },
  };
  for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
  const keys = { ArrowLeft: "back", ArrowUp: "back", k: "back", ArrowRight: "next", ArrowDown: "next", j: "next", Home: "first", End: "last", c: "causes", t: "theme" };
  onkeydown = (e) => {
    if (!keys[e.key] || e.ctrlKey || e.altKey || e.metaKey || e.target.matches("select")) return;
    e.preventDefault();
    $(keys[e.key]).click();
  };
  $("slider").oninput = () => go($("slider").valueAsNumber);
  $("pointer").onchange = $("constants").onchange = () => go(cursor.step);
  $("filter").onchange = $("causes").onchange = $("whole").onchange = () => relist(cursor.step);
  onhashchange = follow;
  let width = innerWidth; // on a phone, scrolling changes the height
  onresize = () => width !== innerWidth && (width = innerWidth, relist(cursor.step));
}

function relist(step) {
  const node = filtered(), onlyCauses = $("causes").checked;
  diagram.list([...steps.keys()].filter((s) => s === 0 || (!onlyCauses || steps[s].cause) && (!node || involves(steps[s], node))));
  go(step);
}

let addressTimer;

function go(step) {
  cursor.moveTo(step);
  diagram.show(step);
  fill($("picture-key"), picture.show(cursor, $("pointer").value));
  showState(cursor, filtered());
  fill($("system-title"), step === 0 ? "The system at the start" : `The system after step ${count(step)}`);
  $("slider").value = step;
  const address = new URLSearchParams({ step, ...filtered() && { node: filtered() }, ...$("causes").checked && { causes: "only" } });
  fill($("link"), `Step ${count(step)} of ${count(lastStep)}`).href = "#" + address;
  clearTimeout(addressTimer); // browsers limit how often the address may change
  addressTimer = setTimeout(() => history.replaceState(null, "", "#" + address), 150);
}

function follow() {
  const address = new URLSearchParams(location.hash.slice(1)), step = Number.parseInt(address.get("step")), node = actors.indexOf(address.get("node"));
  $("filter").value = node < 0 ? "" : node;
  $("causes").checked = address.has("causes");
  relist(Number.isNaN(step) ? lastStep : clamp(0, step, lastStep));
}

head();
controls();
follow();
