import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const journeys = (all) => Object.fromEntries(Object.entries(all).map(([name, json]) => [`.web-tester/journeys/${name}.json`, json]));

test("a spec reads as Playwright's own, with secrets as variables", async (t) => {
  const rows = [
    ['click:role=button[name="Save"]', "click(first(page.getByRole('button', { name: 'Save', exact: true })))"],
    ['fill:label=Password={{secret.PW}}', "fill(page.getByLabel('Password'), env('PW'))"],
    ['fill:iframe#pay >> [title="a>>b"]=$`{{unique}}', "fill(page.locator('iframe#pay').contentFrame().locator('[title=\"a>>b\"]'), `\\$\\`${unique}`)"],
    ['goto:localhost:5173/find?q={{env.Q}}&{{as typed}}', "goTo(page, `http://localhost:5173/find?q=${encodeURIComponent(env('Q'))}&{{as typed}}`)"],
    [{ action: 'expect', expect_kind: 'visible', selector: 'li >> text=/a+/i' }, "expect.poll(async () => seen(page.locator('li').getByText(/a+/i))).not.toEqual([])"],
  ];
  const project = new Project(t, journeys({ pay: { url: '/', steps: rows.map(([step]) => step) } }), { PW: 'hunter22' });
  const run = await project.run(['export', 'pay', '--out', 'specs', '--base-url', 'http://me:hunter22@localhost:8']);
  assert.equal(run.stdout, `${project.path('specs/pay.spec.ts')}\n`, run.stderr);
  const spec = project.read('specs/pay.spec.ts');
  for (const [, code] of rows) assert.ok(spec.includes(`\n  await ${code};\n`), `${code} is not in\n${spec}`);
  assert.doesNotMatch(spec, /hunter22|function upload/);
});

test('a step with no Playwright form is an error, and nothing is written', async (t) => {
  const project = new Project(t, journeys({ fine: { url: '/' }, mail: { url: '/', steps: ['create-account', 'await-email:link'], failOn: 'error-bodies' } }));
  const run = await project.run(['export', 'fine', 'mail']);
  assert.equal(run.status, 2);
  assert.match(run.stderr, /mail cannot be exported:\n {2}create-account: .*\n {2}await-email:link: .*\n {2}error-bodies: /);
  assert.equal(project.exists('e2e'), false);
});

test('a selector that Playwright never matches is an error', async (t) => {
  const run = await new Project(t, journeys({ root: { url: '/', expectations: ['count=* >> html:scope=1'] } })).run(['export', 'root']);
  assert.match(run.stderr, /never matches :scope on the root/);
});

test('an export replaces its own spec, but not one that was edited', async (t) => {
  const project = new Project(t, journeys({ home: { url: '/old' } }));
  assert.equal((await project.run(['export', 'home'])).status, 0);
  project.write(journeys({ home: { url: '/new' } }));
  assert.equal((await project.run(['export', 'home'])).status, 0);
  const edited = project.read('e2e/home.spec.ts').replace('/new', '/mine');
  project.write({ 'e2e/home.spec.ts': edited });
  assert.match((await project.run(['export', 'home'])).stderr, /changed by hand; --force/);
  assert.equal(project.read('e2e/home.spec.ts'), edited);
  assert.equal((await project.run(['export', 'home', '--force'])).status, 0);
  assert.match(project.read('e2e/home.spec.ts'), /goto\('\/new'\)/);
});

test('with no base URL, a shared journey keeps its own origin in the spec', async (t) => {
  const project = new Project(t, journeys({
    enter: { url: 'http://localhost:8/login', appOrigin: 'http://localhost:8', steps: ['fill:#pw={{secret.PW}}'] },
    pay: { url: 'http://localhost:8/pay', steps: ['use:enter'] },
    ported: { url: 'http://localhost/', appOrigin: 'http://localhost', steps: ['goto:http://localhost:{{env.PORT}}/mail'] },
  }), { PW: 'hunter22', PORT: '9' });
  assert.equal((await project.run(['export', 'pay', 'ported'])).status, 0);
  assert.ok(project.read('e2e/pay.spec.ts').includes("${new URL(process.env.WEB_TESTER_BASE_URL ?? 'http://localhost:8').origin}/login"));
  assert.match(project.read('e2e/ported.spec.ts'), /goTo\(page, `http:\/\/localhost:\$/);
});
