// health on real apps. Each high or medium finding that these assert was compared with its screenshot.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_DJANGO, startDjango } from '../support/django.mjs';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { NEEDS_CONDA, startGitea } from '../support/gitea.mjs';
import { healthSite, page, steady } from '../support/health.mjs';
import { addNodeModules } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';
import { serveTodoMvc } from '../support/todomvc.mjs';

/** The high and medium findings, but for shifts, which depend on what arrives first. */
const serious = (findings) => steady(findings).filter(({ severity, check }) => severity !== 'low' && check !== 'layout-shift');
const checksOf = (findings) => [...new Set(serious(findings).map(({ check }) => check))].sort();

async function signedInHealth(t, app, loginUrl, probe, urls) {
  const project = new Project(t, {
    '.web-tester/config.json': { baseUrl: app.origin, accounts: { admin: { login: 'login', probe } } },
    '.web-tester/journeys/login.json': { url: loginUrl, steps: app.signIn },
  });
  const run = await mustExit(0, project, ['health', ...urls, '--account', 'admin', '--viewport', 'phone,desktop', '--fail-on', 'never', '--json']);
  return serious(JSON.parse(run.stdout).findings);
}

test("health on Django's admin", NEEDS_DJANGO, async (t) => {
  const django = await startDjango(t);
  const findings = await signedInHealth(t, django, '/admin/login/', { url: '/admin/', expect: 'text=Site administration' }, ['/admin/', '/admin/auth/user/']);
  assert.deepEqual(checksOf(findings), ['contrast', 'missing-name', 'tap-target']);
  assert.ok(findings.some(({ selector }) => selector === '#action-toggle'));
  assert.deepEqual(django.requests().filter((line) => /logout|delete/.test(line)), []);
});

test('health on Gitea', NEEDS_CONDA, async (t) => {
  const gitea = await startGitea(t);
  await gitea.api('POST', '/user/repos', { name: 'kiln', auto_init: true, readme: 'Default' });
  const findings = await signedInHealth(t, gitea, '/user/login', { url: '/user/settings', expect: 'text=Public profile' }, ['/ada/kiln', '/-/admin/users']);
  // Whether that heading reaches its button depends on the machine's fonts.
  const others = findings.filter(({ measured }) => !/^"User Account Management.* covered by "Create User Account"/.test(measured));
  assert.deepEqual(checksOf(others), ['contrast', 'missing-name', 'tap-target']);
});

test('the health step on TodoMVC finds the nameless checkboxes as one cause', async (t) => {
  const urlOf = await serveTodoMvc(t);
  const steps = [...['milk', 'eggs'].flatMap((title) => [`fill:#new-todo=${title}`, 'press:#new-todo=Enter']), 'health'];
  const { result } = await mustExit(1, new Project(t), ['inspect', urlOf('backbone'), '--quick', ...flowFlags(steps)]);
  const toggles = result.steps.at(-1).health.findings.filter(({ measured }) => /checkbox input\.toggle has no/.test(measured));
  assert.deepEqual(toggles.map(({ severity, count }) => [severity, count]), [['high', 2]]);
});

test("the project's axe-core runs in place of the accessibility checks, whatever the page's CSP", async (t) => {
  const html = page('<main><h1>Shop</h1><button id=icon style="height:30px"></button><p style="color:#aaa">Faint</p><div role=checkbox tabindex=0>Gift</div></main>');
  const { health, project } = await healthSite(t, { '/': (_, response) => response.setHeader('content-security-policy', "script-src 'none'").end(html) });
  await addNodeModules(project.dir, 'axe-core@4.14.1');
  const { json } = await health(1, '--viewport', 'phone');
  assert.equal(json.axeVersion, '4.14.1');
  assert.deepEqual(checksOf(json.findings), ['axe-aria-required-attr', 'axe-button-name', 'axe-color-contrast']);
  assert.equal(json.findings.find(({ check }) => check === 'axe-button-name').selector, '#icon');
});
