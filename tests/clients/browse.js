// Does a reader's jobs on report.html in a browser, and prints what it sees as JSON.
// Usage: node browse.js chromium|firefox FOLDER SCREENSHOT_FOLDER
// FOLDER holds the report folders that test_viewers.py makes.
"use strict";
const fs = require("fs");
const http = require("http");
const path = require("path");
const { execFileSync } = require("child_process");
const playwright = require("playwright-core");

const POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';";
const [browserName, folder, shots] = process.argv.slice(2);
const isChromium = browserName === "chromium";
const DESK = { width: 1200, height: 800 };

// Serves /jenkins/NAME/ under Jenkins' policy, and /lone/NAME/ as a page without its stylesheet.
const server = http.createServer((request, response) => {
  const [, mode, name, file] = request.url.split("/");
  const isThere = file === "report.html" || (file === "report.css" && mode === "jenkins");
  response.writeHead(isThere ? 200 : 404, {
    "Content-Type": file === "report.css" ? "text/css" : "text/html",
    ...(mode === "jenkins" && { "Content-Security-Policy": POLICY }),
  });
  response.end(isThere ? fs.readFileSync(path.join(folder, name, file)) : "");
});

let browser;
const errors = [];
const requests = new Set();

async function visit(address, job, options = {}) {
  const [place, fragment = ""] = address.split("#");
  const page = await browser.newPage({ viewport: DESK, ...options });
  // On a busy machine, the largest page takes longer than Playwright's 30 seconds allow.
  page.setDefaultTimeout(300_000);
  // Firefox counts what the policy blocks as errors.
  if (place.startsWith("lone")) page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => requests.add(path.basename(new URL(request.url()).pathname)));
  await page.goto(`http://127.0.0.1:${server.address().port}/${place}/report.html#${fragment}`);
  const seen = await job(page);
  await page.close();
  return seen;
}

const shoot = (page, name, fullPage) => page.screenshot({ path: path.join(shots, `${browserName}-${name}.png`), fullPage });
const openAll = (page) => page.evaluate(() => document.querySelectorAll("details").forEach((each) => { each.open = true; }));
const texts = (page, selector) => page.evaluate((wanted) => [...document.querySelectorAll(wanted)]
  .filter((element) => element.checkVisibility()).map((element) => element.textContent.trim()), selector);

const readOverlaps = (page) => page.evaluate(() => [...document.querySelectorAll(".chart")].flatMap((chart) => {
  const boxes = [...chart.querySelectorAll(".tick, .mark")].filter((label) => getComputedStyle(label).display !== "none")
    .map((label) => [label.textContent, label.getBoundingClientRect()]);
  return boxes.filter(([, a], index) => boxes.slice(0, index).some(([, b]) =>
    a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 8)).map(([text]) => text);
}));

// Only what is whole on the first screen counts.
const readFirstScreen = (page) => page.evaluate(() => {
  const shown = (selector) => [...document.querySelectorAll(selector)]
    .filter((each) => each.checkVisibility() && each.getBoundingClientRect().bottom <= innerHeight);
  const count = (fault) => fault.querySelectorAll(".failure").length
    + parseInt(fault.querySelector(".advice a")?.textContent.replaceAll(",", "") ?? 0);
  return {
    advised: shown(".fault").reduce((sum, fault) => sum + count(fault), 0),
    steps: shown("#steps dd").map((step) => step.previousSibling.textContent),
    promise: shown(".contents a").map((link) => link.hash),
    deadLinks: [...document.querySelectorAll("#to-do a")].filter((link) => !document.getElementById(link.hash.slice(1))).length,
  };
});

const look = (name, hasScript) => async (page) => {
  await shoot(page, name);
  const seen = await page.evaluate(() => ({
    banner: getComputedStyle(document.querySelector("header")).backgroundColor,
    hasSearch: !!document.querySelector("[type=search]"),
    deadLinks: [...document.querySelectorAll("a[href^='#']")]
      .filter((link) => !document.getElementById(link.hash.slice(1))).map((link) => link.hash),
    blackShapes: [...document.querySelectorAll("rect, polygon, polyline, circle")]
      .filter((shape) => getComputedStyle(shape).fill === "rgb(0, 0, 0)").length,
  }));
  await openAll(page);
  Object.assign(seen, await page.evaluate(() => ({
    overflow: Math.max(document.documentElement.scrollWidth - innerWidth, 0),
    cutTables: [...document.querySelectorAll(".scroll")].filter((box) => box.scrollWidth > box.clientWidth).length,
    cutLabels: [...document.querySelectorAll(".tick, .mark")].filter((label) => {
      const own = label.getBoundingClientRect();
      const card = label.closest(".card").getBoundingClientRect();
      return own.width && (own.left < card.left || own.right > card.right);
    }).map((label) => label.textContent),
  })), { overlaps: await readOverlaps(page) });
  if (hasScript && isChromium) {
    await page.addScriptTag({ path: require.resolve("axe-core") });
    seen.violations = await page.evaluate(async () =>
      (await axe.run()).violations.map((each) => `${each.id}: ${each.nodes[0].html}`));
  }
  return seen;
};

const readCard = (page) => page.evaluate(() => {
  const card = document.querySelector(":target").closest("details");
  const { top } = card.getBoundingClientRect();
  return {
    title: card.querySelector(".title").textContent.trim(),
    isShown: card.open && top >= 0 && top < innerHeight,
    steps: [...card.querySelectorAll(".steps kbd")].map((step) => step.textContent),
    blamed: card.querySelector(".blame").textContent,
    source: card.querySelector(".blame a").href,
  };
});

async function search(page, words) {
  await page.fill("#findings [type=search]", words.slice(0, -1));
  await page.keyboard.press("End");
  await page.keyboard.type(words.at(-1));
  return { titles: await texts(page, ".finding .title"), status: (await texts(page, "#findings [role=status]"))[0] };
}

const choose = (page, name, label) => page.selectOption(`select[aria-label=${name}]`, { label });

async function findAndArrange(page, fingerprint) {
  const seen = {};
  for (const words of ["file499.c", "test_last", fingerprint]) seen[words] = (await search(page, words)).titles;
  await page.fill("#findings [type=search]", "");
  await choose(page, "Status", "Only known");
  seen.known = await texts(page, ".finding .title");
  await choose(page, "Status", "Any status");
  await choose(page, "Order", "Largest first");
  seen.largest = (await texts(page, ".finding .title"))[0];
  await choose(page, "Grouping", "By test");
  seen.groups = await texts(page, ".group");
  await shoot(page, "grouped");
  return seen;
}

const readCharts = async (page) => {
  await openAll(page);
  return page.evaluate(() => Object.fromEntries([...document.querySelectorAll(".plot")].reverse().map((plot) => {
    const all = (root, selector) => [...root.querySelectorAll(selector)].map((each) => each.textContent.trim());
    const heights = [...plot.querySelectorAll("circle")].map((dot) => dot.getBoundingClientRect().y);
    const legend = plot.nextElementSibling;
    return [plot.firstElementChild.getAttribute("aria-label"), {
      ticks: all(plot, ".tick"), marks: all(plot, ".mark"), points: all(plot, "circle"), legend: legend.textContent,
      rows: [...legend.nextElementSibling.querySelectorAll("tbody tr")].map((row) => all(row, "td")),
      span: Math.max(...heights) - Math.min(...heights),
    }];
  })));
};

async function reloadAtLink(page) {
  await choose(page, "Order", "Most often");
  await search(page, "file499.c");
  await page.click(".finding:not([hidden]) > summary");
  await page.click(".finding:not([hidden]) .quiet a");
  await page.reload();
  // The browser may restore its own idea of the place after the page has loaded.
  await page.evaluate(() => new Promise((done) => { setTimeout(done, 500); }));
  return readCard(page);
}

async function sortSubjects(page) {
  const seen = { trends: await page.locator("#subjects polyline").count() };
  for (const heading of ["in %", "Over history"]) {
    await page.locator("#subjects th button", { hasText: heading }).last().click();
    seen[heading] = await texts(page, "#subjects tbody tr:first-child td");
  }
  await shoot(page, "subjects");
  await page.click("#subjects tbody a");
  await page.waitForSelector(".figure > :target");
  return { ...seen, card: (await texts(page, ".figure:has(> :target)"))[0] };
}

async function readWideTables(page) {
  await openAll(page);
  const cut = await page.evaluate(() => [...document.querySelectorAll(".scroll")]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel));
  // Firefox cannot be told to lay a page out for print, so it is given the same rules for the screen.
  const smallestPrint = await page.evaluate(() => {
    const rules = [...document.querySelector("style").sheet.cssRules];
    rules.find((rule) => rule.media?.mediaText === "print").media.mediaText = "all";
    return Math.min(...[...document.querySelectorAll("td")].map((cell) => parseFloat(getComputedStyle(cell).fontSize)));
  });
  return { cut, smallestPrint };
}

// The text of those that are whole within the box that holds them.
const readUncut = (page, selector) => page.evaluate((wanted) => [...document.querySelectorAll(wanted)].filter((each) =>
  each.getBoundingClientRect().right <= each.parentNode.getBoundingClientRect().right + 1)
  .map((each) => each.textContent).join(), selector);

async function doJobs() {
  const fingerprint = fs.readFileSync(path.join(folder, "fingerprint"), "utf8");
  const phone = { viewport: { width: 360, height: 740 } };
  const firstScreens = { phone: await visit("jenkins/everything", readFirstScreen, phone) };
  for (const address of ["lone/demo", ...["demo", "many", "everything", "wordy"].map((name) => `jenkins/${name}`)]) {
    firstScreens[address] = await visit(address, readFirstScreen);
  }
  return {
    firstScreens,
    views: {
      jenkins: await visit("jenkins/demo", look("jenkins")),
      light: await visit("lone/demo", look("light", true)),
      phone: await visit("lone/demo", look("phone", true), phone),
      creep: await visit("jenkins/creep", look("creep")),
      creepOnPhone: await visit("jenkins/creep", look("creep-phone"), phone),
      ...(isChromium && { dark: await visit("lone/demo", look("dark", true), { colorScheme: "dark" }) }),
    },
    linked: await visit(`lone/many#${fingerprint}`, readCard),
    linkedInJenkins: await visit(`jenkins/many#${fingerprint}`, readCard),
    reloaded: await visit("lone/many", reloadAtLink),
    longName: await visit("jenkins/long-name", (page) => shoot(page, "long-name").then(() => readUncut(page, "#to-do .where"))),
    month: await visit("lone/monthly", sortSubjects),
    soak: await visit("jenkins/soak", async (page) => {
      await shoot(page, "soak");
      const logIsOpen = await page.evaluate(() => document.querySelector(".log").open);
      return { logIsOpen, card: (await texts(page, ".figure"))[0], charts: await readCharts(page) };
    }),
    cluster: await visit("jenkins/cluster", readCharts),
    wide: await visit("lone/everything", readWideTables, { viewport: { width: 1280, height: 800 } }),
    found: await visit("lone/many", (page) => findAndArrange(page, fingerprint)),
    tooMany: await visit("lone/too-many", async (page) => {
      firstScreens["lone/too-many"] = await readFirstScreen(page);
      return search(page, "nowhere");
    }),
    overBudget: await visit("lone/budget", async (page) => {
      await choose(page, "Status", "Only failing");
      return texts(page, ".finding .title");
    }),
    analysis: await visit("lone/demo", async (page) => {
      await search(page, "fragmentation");
      await page.click(".finding:not([hidden]) > summary");
      await page.click(".finding:not([hidden]) .places a");
      await page.waitForSelector(".log :target");
      return texts(page, ":target h3, :target .legend");
    }),
    sorted: await visit("lone/demo", async (page) => {
      await page.focus("[aria-label='TizenRT PIDs'] th button");
      await page.keyboard.press("Enter");
      return texts(page, "[aria-label='TizenRT PIDs'] tbody td:first-child");
    }),
    ages: await visit("jenkins/demo", (page) => texts(page, ".finding .where")),
    flame: await visit("jenkins/demo", (page) => page.evaluate(() => [...document.querySelectorAll(".flame > svg")]
      .map((box) => [box.querySelector("title").textContent, getComputedStyle(box.querySelector("rect")).fill]))),
    charts: await visit("jenkins/demo", readCharts),
    creep: await visit("jenkins/creep", readCharts),
    rises: (await visit("jenkins/noisy", (page) => texts(page, ".mark"))).filter((mark) => mark.startsWith("Rise")),
    steps: await visit("jenkins/steps", readCharts),
    unproven: await visit("jenkins/unproven", async (page) => {
      await shoot(page, "unproven");
      return { marks: await texts(page, ".mark"), gains: await texts(page, ".better"), text: (await texts(page, "header, #findings, #checks, #trends")).join() };
    }),
    printed: await visit("lone/demo", async (page) => {
      const pdf = path.join(shots, `${browserName}-print.pdf`);
      // Playwright gives Firefox the paper's size in inches, which it takes for centimetres.
      await page.pdf({ path: pdf, ...(isChromium ? { format: "A4" } : { width: "21in", height: "29.7in" }) });
      return execFileSync("pdftotext", ["-layout", pdf, "-"], { encoding: "utf8" });
    }),
    errors,
    requests: [...requests],
  };
}

server.listen(0, "127.0.0.1", async () => {
  const executablePath = execFileSync("sh", ["-c", `command -v ${isChromium ? "chromium" : "firefox-esr"}`]).toString().trim();
  // Playwright drives a stock Firefox through WebDriver BiDi, under this channel's name.
  browser = await playwright[browserName].launch({ executablePath, ...(!isChromium && { channel: "moz-firefox" }) });
  try {
    console.log(JSON.stringify(await doJobs()));
  } finally {
    await browser.close();
    server.close();
  }
});
