// Adds search, a filter and sorting. The page is whole without it.
"use strict";

function addSearch(section, selector, name, canFail) {
  const items = [...(section?.querySelectorAll(selector) ?? [])];
  if (items.length < 2) return;
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
  const tools = make("div", { className: "tools" });
  const search = make("input", { type: "search", placeholder: name, ariaLabel: name });
  const failing = make("input", { type: "checkbox" });
  const count = make("span", { className: "quiet", role: "status" });
  tools.append(search);
  if (canFail) tools.appendChild(make("label")).append(failing, " Only failing");
  tools.append(count);
  tools.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const item of items) {
      const text = item.textContent.toLowerCase();
      item.hidden = !words.every((word) => text.includes(word)) ||
        (failing.checked && !item.classList.contains("fails"));
    }
    count.textContent = `${items.filter((item) => !item.hidden).length} of ${items.length}`;
  });
  section.querySelector("h2").after(tools);
}

function sortBy(heading) {
  const direction = heading.ariaSort === "descending" ? 1 : -1;
  const body = heading.closest("table").tBodies[0];
  const compare = (a, b) => "key" in a.dataset
    ? a.dataset.key - b.dataset.key
    : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) =>
    direction * compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex])));
}

addSearch(document.getElementById("findings"), ".finding", "Search findings, stacks and logs", true);
addSearch(document.getElementById("logs"), ".log", "Search logs", false);
for (const heading of document.querySelectorAll("th")) {
  if (heading.closest(".tree, #metrics") || heading.closest("table").rows.length < 3) continue;
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
