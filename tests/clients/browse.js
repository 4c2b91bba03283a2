// Opens report.html in Chromium, from disk and under Jenkins' policy, and prints what it sees as JSON.
// Usage: node browse.js REPORT_FOLDER SCREENSHOT_FOLDER
"use strict";
const fs = require("fs");
const http = require("http");
const path = require("path");
const { chromium } = require("playwright-core");

const POLICY = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';";
const [folder, shots] = process.argv.slice(2);

const server = http.createServer((request, response) => {
  const isStyle = request.url.endsWith(".css");
  response.writeHead(200, { "Content-Security-Policy": POLICY, "Content-Type": isStyle ? "text/css" : "text/html" });
  response.end(fs.readFileSync(path.join(folder, isStyle ? "report.css" : "report.html")));
});

async function look(browser, name, url, options) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const seen = { errors: [], requests: [] };
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("request", (request) => seen.requests.push(path.basename(request.url())));
  await page.goto(url);
  await page.screenshot({ path: path.join(shots, `${name}.png`) });
  await page.screenshot({ path: path.join(shots, `${name}-whole.png`), fullPage: true });
  Object.assign(seen, await page.evaluate(() => ({
    banner: getComputedStyle(document.querySelector("header")).backgroundColor,
    overflow: document.documentElement.scrollWidth - innerWidth,
    firstFindingTop: document.querySelector(".finding")?.getBoundingClientRect().top,
    hasSearch: !!document.querySelector("[type=search]"),
    blackShapes: [...document.querySelectorAll("rect, polygon, polyline")]
      .filter((shape) => getComputedStyle(shape).fill === "rgb(0, 0, 0)").length,
  })));
  if (url.startsWith("file:")) {
    await page.evaluate(() => document.querySelectorAll("details").forEach((it) => { it.open = true; }));
    await page.addScriptTag({ path: require.resolve("axe-core") });
    seen.violations = await page.evaluate(async () =>
      (await axe.run()).violations.map((it) => `${it.id}: ${it.nodes[0].html}`));
  }
  return [page, seen];
}

async function use(page) {
  await page.locator("#findings [type=search]").focus();
  await page.keyboard.type("lose_list");
  const found = await page.locator(".finding:visible .title").allTextContents();
  const table = page.locator("[aria-label='TizenRT PIDs']");
  await table.getByRole("button", { name: "PID" }).focus();
  await page.keyboard.press("Enter");
  const sorted = await table.locator("tbody td:first-child").allTextContents();
  await page.pdf({ path: path.join(shots, "print.pdf") });
  return { found, sorted };
}

server.listen(0, "127.0.0.1", async () => {
  const lone = path.resolve(shots, "report.html");
  fs.copyFileSync(path.join(folder, "report.html"), lone);
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  const views = {};
  let page;
  [, views.jenkins] = await look(browser, "jenkins", `http://127.0.0.1:${server.address().port}/report.html`);
  [, views.dark] = await look(browser, "dark", `file://${lone}`, { colorScheme: "dark" });
  [, views.phone] = await look(browser, "phone", `file://${lone}`, { viewport: { width: 360, height: 740 } });
  [page, views.light] = await look(browser, "light", `file://${lone}`);
  console.log(JSON.stringify({ views, ...await use(page) }));
  await browser.close();
  server.close();
});
