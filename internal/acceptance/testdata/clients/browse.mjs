// Uses winnow's pages in Chromium. The argument is JSON: the browser, the server, and who signs in there.
import assert from "node:assert/strict";
import { chromium } from "@playwright/test";
import axe from "axe-core";

const { program, origin, email, password, device, paths } = JSON.parse(process.argv[2]);
const browser = await chromium.launch({ executablePath: program });
const page = await browser.newPage({ baseURL: origin });
const faults = [];
page.on("console", (message) => message.type() === "error" && faults.push(`${page.url()}: ${message.text()}`));
page.on("pageerror", (error) => faults.push(`${page.url()}: ${error}`));
page.on("dialog", (dialog) => faults.push(`${page.url()} ran a user's script`) && dialog.dismiss());
page.on("request", (request) => request.url().startsWith(origin) || faults.push(`a request for ${request.url()}`));

// Chromium has WebMCP only behind a flag, whose interface changes between releases.
await page.addInitScript(() => {
  globalThis.tools = new Map();
  Object.defineProperty(document, "modelContext", { value: { registerTool: (tool) => tools.set(tool.name, tool) } });
});

async function inspect() {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of Object.entries({ light: 1200, dark: 375 })) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"], preload: false }));
    for (const { id, impact, nodes } of violations) {
      if (["serious", "critical"].includes(impact))
        faults.push(`${page.url()}, ${colorScheme}: ${id} ${nodes[0].html}`);
    }
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) {
      faults.push(`${page.url()} is wider than ${width}`);
    }
  }
}

async function shows(...patterns) {
  await inspect();
  const text = await page.locator("main").innerText();
  for (const pattern of patterns) assert.match(text, pattern);
}

const call = (name, input) => page.evaluate(([name, input]) => tools.get(name).execute(input), [name, input]);

if (email) {
  await page.goto(device);
  await shows(/Sign in/);
  await page.getByLabel("Email address").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await page.waitForURL(/\/device/);
  await shows(/\w{4}-\w{4}/);
  await page.getByRole("button", { name: "Approve" }).click();
  await shows(/terminal/);
  await page.getByRole("link", { name: "Projects" }).click();
  await page.getByRole("link", { name: "shop" }).click();
} else {
  await page.goto("/");
}

await shows(/Pass rate/);
await page.getByRole("link", { name: "Runs", exact: true }).click();
await page.locator("tbody a").first().click();
await shows(/Failures, by cause/, /2 new/, /1 flaky/, /<img src=x onerror=alert\(1\)>/);
await page.getByRole("link", { name: "test_pay" }).first().click();
await shows(/flaky/i, /same/);

for (const path of paths) {
  assert.equal((await page.goto(path)).status(), 200, path);
  await inspect();
}

assert.deepEqual(
  await page.evaluate(() => [...tools.values()].map((tool) => tool.annotations.readOnlyHint && tool.name)),
  ["winnow.search_docs", "winnow.get_pricing", "winnow.install_mcp", "winnow.signup_url"],
);
const { results } = await call("winnow.search_docs", { query: "quarantine" });
assert.ok(results[0].url.startsWith(`${origin}/docs/failures`), results[0].url);
assert.equal((await call("winnow.get_pricing")).price, 0);
assert.equal((await call("winnow.install_mcp")).url, email && `${origin}/mcp`);
assert.equal((await call("winnow.signup_url")).signInUrl, email && `${origin}/login`);

await browser.close();
assert.deepEqual(faults, []);
console.log("done");
