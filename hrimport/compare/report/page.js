"use strict";

const PAGE_SIZE = 100;
const FILTERS = ["q", "verdict", "reason", "field", "unit", "list", "person"];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const form = byId("filters");

// The people.

const lookUp = (indexes) => indexes.map((index) => data.texts[index]);

// unpack and pack in data.go must agree on the order.
function unpack([who, legacyValues, dfoValues, ...differences]) {
  const [key, id, legacyId, name, stedkode, verdict, suggestion, units, fieldVerdicts, lists] = lookUp(who);
  return {
    key, id, legacyId, name, stedkode, verdict, suggestion,
    units: units ? units.split(",") : [],
    lists: lists.split(","),
    verdictOn: (field) => fieldVerdicts.split(",")[data.fields.indexOf(field)],
    legacyValue: (field) => data.texts[legacyValues[data.fields.indexOf(field)]],
    dfoValue: (field) => data.texts[dfoValues[data.fields.indexOf(field)]],
    differences: () => differences.map(unpackDifference),
  };
}

function unpackDifference(indexes) {
  const [field, reason, verdict, legacy, dfo, sentence, resolvesOn, accepted] = lookUp(indexes);
  return { field, reason, verdict, legacy, dfo, sentence, resolvesOn, accepted };
}

const people = data.people.map(unpack);

// Search.

// replacer takes what to replace, and with what, in pairs.
function replacer(pairs) {
  const olds = pairs.filter((_, i) => i % 2 === 0);
  const pattern = new RegExp(olds.join("|"), "g");
  return (text) => text.replace(pattern, (old) => pairs[2 * olds.indexOf(old) + 1]);
}

const replacePlainLetters = replacer(data.plainLetters);
const replaceSpelledOut = replacer(data.spelledOut);

// fold gives one form for Pål, PAAL and Pal, as FoldName does for the commands.
function fold(text) {
  const withoutAccents = text.normalize("NFD").replace(/[\p{Mn}'’]/gu, "");
  const words = withoutAccents.toLowerCase().replace(/[^\p{L}\p{Nd}]/gu, " ");
  return replaceSpelledOut(replacePlainLetters(words));
}

const withoutZeros = (number) => number.replace(/^0+/, "");

function hasWord(person, word) {
  person.foldedNames ??= fold([person.name, person.legacyValue("first_name"), person.legacyValue("last_name")].join(" "));
  if (person.foldedNames.includes(word) || person.units.some((unit) => unit.startsWith(word))) return true;
  const number = withoutZeros(word);
  return number !== "" && [person.id, withoutZeros(person.legacyId)].some((own) => own.startsWith(number));
}

// Filters. They live in the address, so that a link, a reload and Back all keep them.

function readFilters() {
  const address = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(FILTERS.map((name) => [name, address.get(name) ?? ""]));
}

// With a reason or a field, the verdict is that of the reason or field, as it is in the counts.
function hasVerdict(person, { verdict, reason, field }) {
  const isWanted = (found) => (verdict ? found === verdict : Boolean(found));
  if (reason && !person.differences().some((d) => d.reason === reason && isWanted(d.verdict))) return false;
  if (field && !isWanted(person.verdictOn(field))) return false;
  return Boolean(reason || field) || isWanted(person.verdict);
}

function isInUnit(person, unit) {
  if (unit === "none") return person.units.length === 0;
  return unit === "" || person.units.some((own) => own.startsWith(unit));
}

function select(filters) {
  const typed = filters.q.replace(/\b(dfo|legacy):/gi, "").trim();
  const words = fold(typed).split(" ").filter(Boolean);
  if (typed && words.length === 0) return [];
  return people.filter((person) =>
    (!filters.person || person.key === filters.person) &&
    (!filters.list || person.lists.includes(filters.list)) &&
    isInUnit(person, filters.unit) &&
    hasVerdict(person, filters) &&
    words.every((word) => hasWord(person, word)));
}

// Showing a person.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function side(name, value) {
  const cell = element("div", "", value || "–");
  cell.dataset.side = name;
  return cell;
}

function sidesRow(verdict, title, legacy, dfo, remarks) {
  const name = element("b", "", title.replaceAll("_", " "));
  return element("div", `sides ${verdict}`, name, side("Legacy import", legacy), side("DFØ", dfo), ...remarks);
}

// A legacy number is outside text, and goes into a command only if a shell would leave it alone.
const canBeAccepted = (person, d) => d.verdict !== "expected" && d.reason !== "too-recent" && /^\w+:[\w-]+$/.test(person.key);

function remarkOn(person, d) {
  const remark = element("div", "remark", element("span", `tag ${d.verdict}`, d.verdict), " ", element("code", "", d.reason));
  remark.append(` ${d.sentence}`);
  const isShownAbove = d.legacy === (person.legacyValue(d.field) ?? "") && d.dfo === (person.dfoValue(d.field) ?? "");
  if (data.fields.includes(d.field) && !isShownAbove) {
    remark.append(` (${d.legacy || "none"} → ${d.dfo || "none"})`);
  }
  if (d.accepted) {
    remark.append(" ", element("b", "", "Accepted:"), ` ${d.accepted}`);
  } else if (canBeAccepted(person, d)) {
    remark.append(element("code", "command", `dfoimport compare accept ${person.key} --reason ${d.reason} --why '…'`));
  }
  return remark;
}

function fieldRow(person, field) {
  const differences = person.differences().filter((d) => d.field === field);
  const remarks = differences.map((d) => remarkOn(person, d));
  const legacy = person.legacyValue(field);
  const dfo = person.dfoValue(field);
  if (!legacy && !dfo && remarks.length === 0) return "";
  const isOnBothSides = legacy !== undefined && dfo !== undefined;
  if (isOnBothSides && legacy !== dfo && remarks.length === 0) {
    const text = person.verdictOn(field) ? "These come to the same in Cerebrum." : "Not compared for this person.";
    remarks.push(element("div", "remark quiet", text));
  }
  return sidesRow(differences[0]?.verdict ?? "", field, legacy, dfo, remarks);
}

function sideBySide(person) {
  const titles = ["", "Legacy import", "DFØ"].map((title) => element("span", "", title));
  const others = person.differences().filter((d) => !data.fields.includes(d.field));
  return element("div", "opened",
    person.suggestion ? element("p", "", person.suggestion) : "",
    element("div", "sides heading", ...titles),
    ...data.fields.map((field) => fieldRow(person, field)),
    ...others.map((d) => sidesRow(d.verdict, d.field, d.legacy, d.dfo, [remarkOn(person, d)])));
}

function personRow(person) {
  const ids = [["DFØ", person.id], ["legacy", person.legacyId], ...person.units.map((unit) => ["unit", unit])];
  const shownIds = ids.filter(([, id]) => id).map(([kind, id]) => element("span", "", `${kind} ${id}`));
  const worst = person.differences().filter((d) => d.verdict === person.verdict);
  const reasons = [...new Set(worst.map((d) => d.reason))].map((reason) => element("span", "", reason));
  const row = element("details", "", element("summary", "",
    element("span", `tag ${person.verdict}`, person.verdict),
    element("b", "", person.name),
    element("span", "ids", ...shownIds),
    element("span", "ids quiet", ...reasons)));
  row.addEventListener("toggle", () => row.append(sideBySide(person)), { once: true });
  return row;
}

// Showing the list.

let selected = [];

function showUpTo(count) {
  const rows = byId("rows");
  while (rows.childElementCount > count) rows.lastChild.remove();
  for (const person of selected.slice(rows.childElementCount, count)) rows.append(personRow(person));
  byId("more").hidden = count >= selected.length;
}

function describeFilter(name, value) {
  const option = form.elements[name]?.selectedOptions?.[0];
  return `${name === "q" ? "search" : name}: ${option?.textContent ?? value}`;
}

// show reports whether any filter is set.
function show() {
  const filters = readFilters();
  for (const control of form.elements) {
    const isBlank = control.selectedIndex < 0;
    if (isBlank || control.value !== filters[control.name]) control.value = filters[control.name];
  }
  const chosen = Object.entries(filters).filter(([, value]) => value);
  selected = select(filters);

  document.body.classList.toggle("filtered", chosen.length > 0);
  byId("count").textContent = `${selected.length} of ${people.length}`;
  byId("chosen").textContent = chosen.map(([name, value]) => describeFilter(name, value)).join("; ");
  byId("clear").hidden = chosen.length === 0;
  byId("nobody").hidden = selected.length > 0;
  byId("rows").replaceChildren();
  showUpTo(PAGE_SIZE);
  if (selected.length === 1) byId("rows").firstChild.open = true;
  return chosen.length > 0;
}

function followAddress() {
  if (show()) byId("people").scrollIntoView();
}

function followForm(event) {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  const address = `#${new URLSearchParams(chosen)}`;
  // Back undoes a whole search, not one letter of it.
  const isStillTyping = event.target.name === "q" && readFilters().q !== "";
  if (isStillTyping) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  show();
}

// Export. It gives the rows of the CSV report.

function csvCell(text) {
  const spaced = text.replace(/\p{Cc}/gu, " ").trim().replace(/,([=+\-@"])/g, ", $1");
  const notFormula = /^[=+\-@]/.test(spaced) ? `'${spaced}` : spaced;
  return /[;"]/.test(notFormula) ? `"${notFormula.replaceAll('"', '""')}"` : notFormula;
}

function csvRows(person, { verdict, reason, field }) {
  const none = { verdict: "equal", reason: "", field: "", legacy: "", dfo: "", sentence: "", resolvesOn: "", accepted: "" };
  const isOfField = (d) => d.field === field || (field === "affiliations" && d.field === "person");
  const differences = person.differences().filter((d) =>
    (!verdict || d.verdict === verdict) && (!reason || d.reason === reason) && (!field || isOfField(d)));
  return (differences.length > 0 ? differences : [none]).map((d) => [
    person.id, person.legacyId, person.name, person.stedkode, person.verdict, d.verdict, d.reason, d.field,
    d.legacy, d.dfo, `${d.sentence} ${person.suggestion}`, d.resolvesOn, d.accepted, person.key, "", "",
  ]);
}

function selectedAsCSV() {
  const filters = readFilters();
  const rows = [data.csvColumns, ...selected.flatMap((person) => csvRows(person, filters))];
  return "\ufeff" + rows.map((cells) => cells.map(csvCell).join(";") + "\r\n").join("");
}

function exportSelected() {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([selectedAsCSV()], { type: "text/csv" }));
  link.download = "comparison.csv";
  link.click();
}

// Wiring.

let shownBeforePrint = PAGE_SIZE;
addEventListener("beforeprint", () => {
  shownBeforePrint = byId("rows").childElementCount;
  showUpTo(selected.length);
});
addEventListener("afterprint", () => showUpTo(shownBeforePrint));
addEventListener("hashchange", followAddress);
document.addEventListener("click", (event) => {
  // A link to the address that is already shown gives no hashchange.
  if (event.target.closest("a")?.hash === location.hash) followAddress();
});
form.addEventListener("input", followForm);
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showUpTo(byId("rows").childElementCount + PAGE_SIZE));
byId("export").addEventListener("click", exportSelected);
followAddress();
