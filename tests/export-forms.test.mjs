// The text of exported specs, for accounts, settings and the rarer steps. tests/apps runs specs in Playwright.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const LOGIN = { url: '/login', steps: ['fill:#email={{login_email}}', 'fill:#password={{login_password}}'] };

async function exported(t, journey, config = {}) {
  const project = new Project(t, { '.web-tester/journeys/main.json': { url: '/', ...journey }, '.web-tester/journeys/login.json': LOGIN, '.web-tester/config.json': config });
  const run = await project.run(['export', 'main']);
  return { ...run, spec: project.exists('e2e') ? project.read('e2e/main.spec.ts') : null };
}

function assertInOrder({ spec, stderr }, pieces) {
  assert.ok(spec, stderr);
  let from = 0;
  for (const piece of pieces) {
    const at = spec.indexOf(piece, from);
    assert.ok(at >= 0, `${piece} is not in\n${spec.slice(from, from + 1500)}`);
    from = at + piece.length;
  }
}

test('each account signs in once, and keeps its page', async (t) => {
  const probe = { url: '/', expect: 'text=Signed in' };
  const accounts = { admin: { login: 'login', email: 'admin@example.test', probe }, guest: { login: 'login', email: 'guest@example.test', probe } };
  assertInOrder(await exported(t, { account: 'admin', steps: ['sign-in-as:guest', 'sign-in-as:admin', 'sign-in-as:guest'] }, { accounts }), [
    "people['start'] = page;", "test.step('sign in as admin'", ", 'admin@example.test')",
    "page = people['guest'] = await newPerson(page);", "test.step('sign in as guest'", ", 'guest@example.test')",
    "page = people['start'];", "page = people['guest'];",
  ]);
});

test('an account with no login journey is refused', async (t) => {
  const run = await exported(t, { steps: ['sign-in-as:nobody'] });
  assert.deepEqual([run.status, run.spec], [2, null]);
  assert.match(run.stderr, /nobody: it has no login journey/);
});

test('captured and made-up values are computed when the spec runs', async (t) => {
  const steps = ['capture-text:order=#order', 'fill:#a={{order}}', 'fill:#b={{inbox_address_2}}', 'fill:#c={{created_password}}', 'eval:find("{{order}}")'];
  assertInOrder(await exported(t, { steps }), ["captured.set('order'", ", kept('order'))", ', `wt${unique}-2@example.test`)', ', `Wt7!${unique}`)', 'find("${inScript(kept(\'order\'))}")']);
});

test('a placeholder outside quotes in a script is refused', async (t) => {
  const run = await exported(t, { steps: ['eval:find({{unique}})'] });
  assert.deepEqual([run.status, run.spec], [2, null]);
  assert.match(run.stderr, /must be inside quotes/);
});

test('positions and optional steps carry over', async (t) => {
  assertInOrder(await exported(t, { steps: ['click:nth=0:li', 'click:li >> nth=2', 'try:click:#cookies'] }), [
    "click(page.locator('li').nth(0))", "click(first(page.locator('li').nth(2)))", 'await attempt(async () => {', "page.locator('#cookies')",
  ]);
});

test('text in a URL or title stays text in its pattern', async (t) => {
  assertInOrder(await exported(t, { expectations: ['url=a.b?c', 'title=1+1', 'text="Done"'] }), [
    "toHaveURL(urlWith('a.b?c'))", 'toHaveTitle(/1\\+1/i)', "matchedText(page, 'Done', { exact: true })",
  ]);
});

test("the device and the config's allow rules carry over", async (t) => {
  const run = await exported(t, { device: 'iPhone 8', allow: ['http-4xx=/mine'] }, { allow: ['http-5xx=/shared'] });
  for (const piece of ['isMobile: true', 'hasTouch: true', 'userAgent: ', "const allow: string[] = ['http-5xx=/shared', 'http-4xx=/mine'];"]) assertInOrder(run, [piece]);
});
