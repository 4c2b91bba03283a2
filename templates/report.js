// Adds search, filters, sorting and grouping. The page is whole without it.
"use strict";

const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
const texts = new WeakMap();

function holds(item, words) {
  if (!texts.has(item)) texts.set(item, item.textContent.toLowerCase());
  return words.every((word) => texts.get(item).includes(word));
}

// What a search cannot see must be said, or finding nothing would read as "clean".
function blindSpots(section) {
  const unlisted = section.querySelector(".unlisted")?.textContent;
  const partial = section.querySelector(".unsearched") && "Some findings list only a part of their subjects.";
  return [unlisted, partial].filter(Boolean).join(" ");
}

// Returns the toolbar. `passes` is a further filter, and `after` runs once items are hidden.
function addSearch(section, items, name, passes = () => true, after = () => {}) {
  const tools = make("div", { className: "tools" });
  const search = make("input", { type: "search", placeholder: name, ariaLabel: name });
  const count = make("p", { className: "quiet", role: "status" });
  tools.append(search);
  tools.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const item of items) item.hidden = !holds(item, words) || !passes(item);
    count.textContent = `${items.filter((item) => !item.hidden).length} of ${items.length}. ${blindSpots(section)}`;
    after(words);
  });
  section.querySelector("h2").after(tools, count);
  return tools;
}

function makeSelect(name, choices) {
  const select = make("select", { ariaLabel: name });
  select.append(...choices.map(([value, text]) => new Option(text, value)));
  return select;
}

// A finding's card is under its worst subject, and its other subjects get a link to it.
function groupBySubject(cards) {
  const groups = new Map();
  for (const card of cards.filter((each) => !each.hidden)) {
    const names = new Set([...card.querySelectorAll(".subject")].map((name) => name.textContent));
    [...(names.size ? names : ["No subject"])].forEach((name, index) => {
      if (!groups.has(name)) groups.set(name, [make("h3", { className: "group", textContent: name })]);
      const also = make("p", { className: "also" });
      const textContent = card.querySelector(".title").textContent;
      also.append(make("a", { href: `#${card.querySelector(".body").id}`, textContent }));
      groups.get(name).push(index ? also : card);
    });
  }
  return [...[...groups.values()].flat(), ...cards.filter((card) => card.hidden)];
}

function addFindingTools(section) {
  const cards = [...section.querySelectorAll(".finding")];
  const statuses = [...new Set(cards.map((card) => card.dataset.status))];
  const status = makeSelect("Status", [["", "Any status"], ["fails", "Only failing"],
    ...statuses.map((each) => [each, `Only ${each === "note" ? "notes" : each}`])]);
  const order = makeSelect("Order", [["", "Worst first"], ["bytes", "Largest first"], ["count", "Most often"]]);
  const grouping = makeSelect("Grouping", [["", "One list"], ["subject", "By test"]]);
  const passes = (card) => [card.dataset.status, ""].includes(status.value) || card.classList.contains(status.value);
  const arrange = () => {
    const sorted = order.value ? [...cards].sort((a, b) => b.dataset[order.value] - a.dataset[order.value]) : cards;
    const list = section.querySelector(".list");
    list.replaceChildren();
    for (const element of grouping.value ? groupBySubject(sorted) : sorted) list.append(element);
  };
  addSearch(section, cards, "Search by function, file, test or fingerprint", passes, arrange)
    .append(status, order, grouping);
}

function sortBy(heading) {
  const direction = heading.ariaSort === "descending" ? 1 : -1;
  const body = heading.closest("table").tBodies[0];
  const compare = (a, b) => "key" in a.dataset || "key" in b.dataset
    ? (a.dataset.key ?? -Number.MAX_SAFE_INTEGER) - (b.dataset.key ?? -Number.MAX_SAFE_INTEGER)
    : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) =>
    direction * compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex])));
}

// Browsers open the card around a link's target themselves, but not one that a filter hides.
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (let element = target; element; element = element.parentElement) {
    element.hidden = false;
    if (element.tagName === "DETAILS") element.open = true;
  }
  // A reload undoes searching and sorting, so the place that the browser remembers would be wrong.
  if (target) history.scrollRestoration = "manual";
  target?.scrollIntoView();
}

if (document.querySelectorAll(".finding").length > 1) addFindingTools(document.getElementById("findings"));
for (const [id, selector, least] of [["logs", ".log", 2], ["subjects", "tbody tr", 10]]) {
  const items = [...document.querySelectorAll(`#${id} ${selector}`)];
  if (items.length >= least) addSearch(document.getElementById(id), items, `Search ${id}`);
}
for (const heading of document.querySelectorAll("th")) {
  if (heading.closest(".tree, #metrics") || heading.textContent === "Trend" || heading.closest("table").rows.length < 3) continue;
  const button = make("button", { type: "button" });
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
addEventListener("hashchange", revealTarget);
revealTarget();
