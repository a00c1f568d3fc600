// The scripts that an agent would write without web-tester:
//
//   playwright.mjs todo|sweep URL...
//   playwright.mjs journey URL STEP..., with steps as web-tester has them
import { createRequire } from 'node:module';

const { chromium } = createRequire(`${process.env.PACKAGES}/`)('playwright-core');
const [task, ...urls] = process.argv.slice(2);
const viewport = { width: 1280, height: 900 };
const browser = await chromium.launch({ executablePath: process.env.WEB_TESTER_BROWSER });

async function todo() {
  const page = await browser.newPage({ viewport });
  let count = 0;
  const step = async (action) => {
    await action;
    await page.screenshot({ path: `step-${count++}.png` });
  };
  await step(page.goto(urls[0]));
  for (const title of ['milk', 'eggs', 'tea']) {
    await step(page.fill('#new-todo', title));
    await step(page.press('#new-todo', 'Enter'));
  }
  await step(page.click('li:has-text("milk") >> .toggle'));
  await step(page.click('#filters >> text=Active'));
  await page.getByText('eggs').waitFor();
  await page.getByText('tea').first().waitFor();
  await page.getByText('milk').waitFor({ state: 'hidden' });
}

async function sweep() {
  while (urls.length) {
    const path = `page-${urls.length}.png`;
    const url = urls.shift();
    const context = await browser.newContext({ viewport });
    const page = await context.newPage();
    await page.goto(url);
    await page.locator('#new-todo').waitFor();
    await page.screenshot({ path });
    await context.close();
  }
}

async function journey() {
  const [url, ...steps] = urls;
  const page = await browser.newPage({ viewport });
  const actions = {
    goto: (address) => page.goto(address),
    click: (selector) => page.locator(selector).first().click(),
    fill: (field) => page.fill(...field.split('=')),
    press: (key) => page.keyboard.press(key),
    wait: (selector) => page.locator(selector).first().waitFor(),
  };
  for (const [index, step] of [`goto:${url}`, ...steps].entries()) {
    const [, kind, argument] = /(\w+):(.*)/.exec(step);
    await actions[kind](argument);
    await page.screenshot({ path: `step-${index}.png` });
  }
  await page.screenshot({ path: 'final.png' });
}

await { todo, journey, sweep: () => Promise.all([sweep(), sweep()]) }[task]();
await browser.close();
console.log('PASS');
