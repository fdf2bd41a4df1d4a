"use strict";
const byId = (id) => document.getElementById(id);
const [fields, people, texts] = JSON.parse(byId("data").textContent);
const PAGE = 100;
const DIFFERENCE_SIZE = 7;
const fold = (text) => text.normalize("NFC").toLowerCase();
const lookUp = (indexes) => indexes.map((index) => texts[index]);

function differencesOf(person) {
  const differences = [];
  for (let i = 0; i < person[1].length; i += DIFFERENCE_SIZE) {
    const [field, reason, verdict, legacy, dfo, sentence, accepted] = lookUp(person[1].slice(i, i + DIFFERENCE_SIZE));
    differences.push({ field, reason, verdict, legacy, dfo, sentence, accepted });
  }
  return differences;
}

const entries = people.map((person) => {
  const [id, legacyId, name, stedkode, verdict, suggestion] = lookUp(person[0]);
  const reasons = lookUp(person[1].filter((_, i) => i % DIFFERENCE_SIZE === 1));
  const legacyName = lookUp(person[2].slice(2, 4)).join(" ");
  const words = fold(`${id} ${legacyId} ${name} ${legacyName} ${stedkode}`);
  return { person, id, legacyId, name, stedkode, verdict, suggestion, reasons, words };
});

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function sideBySide(entry) {
  const row = (verdict, field, ...cells) =>
    element("tr", verdict, element("th", "", field.replace("_", " ")), ...cells.map((cell) => element("td", "", cell)));
  const differences = differencesOf(entry.person);
  const explain = (list) => element("div", "", ...list.map((d) => element("div", "",
    `${d.sentence} (${d.legacy || "none"} → ${d.dfo || "none"})`, d.accepted ? ` Accepted: ${d.accepted}` : "")));
  const [legacy, dfo] = [lookUp(entry.person[2]), lookUp(entry.person[3])];
  const outside = differences.filter((d) => !fields.includes(d.field));
  return element("table", "list",
    element("thead", "", element("tr", "", ...["", "Legacy import", "DFØ", "Difference"].map((title) => element("th", "", title)))),
    ...(entry.suggestion ? [row("review", "suggestion", "", "", entry.suggestion)] : []),
    ...fields.flatMap((field, i) => {
      const here = differences.filter((d) => d.field === field);
      return legacy[i] || dfo[i] || here.length ? [row(here[0]?.verdict, field, legacy[i] ?? "–", dfo[i] ?? "–", explain(here))] : [];
    }),
    ...outside.map((d) => row(d.verdict, d.field, d.legacy, d.dfo, d.sentence + (d.accepted ? ` Accepted: ${d.accepted}` : ""))));
}

function line(entry) {
  const worst = differencesOf(entry.person).filter((d) => d.verdict === entry.verdict).map((d) => d.reason);
  const details = element("details", "", element("summary", "",
    element("span", `tag ${entry.verdict}`, entry.verdict), element("b", "", entry.name),
    element("span", "", entry.id && `DFØ ${entry.id}`), element("span", "", entry.legacyId && `legacy ${entry.legacyId}`),
    element("span", "", entry.stedkode), element("span", "quiet", [...new Set(worst)].join(", "))));
  details.addEventListener("toggle", () => details.append(sideBySide(entry)), { once: true });
  return details;
}

let matches = [];

function showMore() {
  const shown = byId("rows").childElementCount;
  byId("rows").append(...matches.slice(shown, shown + PAGE).map(line));
  byId("more").hidden = shown + PAGE >= matches.length;
}

function filter() {
  const words = fold(byId("search").value).split(/[\s,]+/);
  const [verdict, reason, unit] = ["verdict", "reason", "unit"].map((id) => byId(id).value);
  matches = entries.filter((entry) => (!verdict || entry.verdict === verdict) && (!reason || entry.reasons.includes(reason)) &&
    entry.stedkode.startsWith(unit) && words.every((word) => entry.words.includes(word)));
  byId("count").textContent = `${matches.length} of ${entries.length}`;
  byId("rows").replaceChildren();
  showMore();
}

const links = [...document.querySelectorAll("a[data-verdict], a[data-reason]")];
for (const reason of new Set(links.map((link) => link.dataset.reason).filter(Boolean))) {
  byId("reason").append(element("option", "", reason));
}
for (const link of links) {
  link.addEventListener("click", () => {
    for (const id of ["search", "verdict", "reason", "unit"]) byId(id).value = link.dataset[id] ?? "";
    filter();
  });
}
document.querySelector(".filters").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
filter();
