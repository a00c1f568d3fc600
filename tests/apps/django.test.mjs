// Django's admin, from Debian's python3-django: full page loads, CSRF, a login and popups.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_DJANGO, startDjango } from '../support/django.mjs';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { Project } from '../support/project.mjs';

test("Django's admin", NEEDS_DJANGO, async (t) => {
  const admin = await startDjango(t);
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: admin.origin });
  const inspect = (status, url, steps, expectations, ...flags) => mustExit(status, project, ['inspect', url, '--quick', ...flowFlags(steps, expectations), ...flags]);
  const signIn = (password) => [`fill:label=Username=${admin.username}`, `fill:label=Password=${password}`, 'click:role=button[name="Log in"]'];

  await t.test('a wrong password fails', async () => {
    const run = await inspect(1, '/admin/', signIn('not-the-password'), ['text=Site administration']);
    assert.match(run.result.finalUrl, /\/admin\/login\//);
  });

  await t.test('the login is saved, and the password is in no file', async () => {
    await inspect(0, '/admin/', signIn(admin.password), ['text=Site administration'], '--save-session', '--deep');
    assert.deepEqual(project.grep(admin.password), []);
  });

  await t.test('a popup adds a group to the form that opened it', () => inspect(0, '/admin/auth/user/1/change/', [
    'click:#add_id_groups',
    'tab:last',
    'fill:label=Name=Potters',
    'select:#id_permissions_from=auth | user | Can view user',
    'click:#id_permissions_add_link',
    'click:role=button[name="Save"]',
    'expect:selector=#id_groups_to:has-text("Potters")',
    'fill:label=First name=Zoë 陶',
    'click:role=button[name="Save"]',
  ], ['text=was changed successfully', 'selector=#result_list tr:has-text("Zoë 陶")']));

  await t.test('a list action deletes it', () => inspect(0, '/admin/auth/group/', [
    'check:tr:has-text("Potters") >> role=checkbox',
    'select:[name=action]=Delete selected groups',
    'click:role=button[name="Go"]',
    'click:role=button[name=/^Yes/]',
  ], ['text=Successfully deleted 1 group', 'no-text=Potters', 'request=POST /admin/auth/group/ 302']));

  await t.test('a missing page fails', async () => {
    const run = await inspect(1, '/nowhere/', [], []);
    assert.equal(run.result.problems[0].kind, 'document-4xx');
  });
});
