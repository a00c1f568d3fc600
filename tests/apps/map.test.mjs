// map and sweep on real apps, signed in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_DJANGO, startDjango } from '../support/django.mjs';
import { NEEDS_CONDA, startGitea } from '../support/gitea.mjs';
import { Project } from '../support/project.mjs';

async function signIn(t, app, path) {
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: app.origin });
  async function pass(...args) {
    const run = await project.run([...args, '--json']);
    assert.equal(run.status, 0, run.output.slice(0, 4000));
    return JSON.parse(run.stdout);
  }
  await pass('inspect', path, '--quick', '--save-session', ...app.signIn.flatMap((step) => ['--step', step]), '--expect', 'no-selector=[type=password]');
  return { project, pass };
}

test("Django's admin is mapped and swept without signing out or changing anything", NEEDS_DJANGO, async (t) => {
  const django = await startDjango(t);
  const { project, pass } = await signIn(t, django, '/admin/login/?next=/admin/');

  const map = await pass('map', '/admin/', '--per-template', '1');
  const routes = map.groups.map(({ template }) => template);
  for (const route of ['/admin', '/admin/auth/user', '/admin/auth/user/:id/change', '/admin/auth/group/add']) assert.ok(routes.includes(route), `${route} in ${routes}`);
  for (const path of ['/admin/logout/', '/admin/auth/user/1/delete/']) assert.ok(map.skipped.some(({ url }) => url.endsWith(path)), path);
  assert.deepEqual(map.files.filter(({ path }) => /password/.test(path)), []);

  const sweep = await pass('sweep', '--preset', 'map', '--expect', 'text=Log out');
  assert.equal(sweep.passed, map.routeCount);
  assert.deepEqual(django.requests().filter((line) => /^POST|logout|delete\//.test(line)), ['POST /admin/login/?next=/admin/']);

  await pass('journey', 'admin-auth-group-add-form', '--expect', 'text=was added successfully');
  assert.deepEqual(project.grep(django.password), []);
});

test('Gitea is mapped and swept, and is still signed in', NEEDS_CONDA, async (t) => {
  const gitea = await startGitea(t);
  await gitea.api('POST', '/user/repos', { name: 'tea', auto_init: true });
  const { pass } = await signIn(t, gitea, '/user/login');

  const map = await pass('map', '/ada/tea', '--limit', '10', '--concurrency', '2');
  assert.equal(map.pageCount, 10);
  assert.ok(map.groups.some(({ template }) => template === '/ada/tea/issues'));
  const sweep = await pass('sweep', '--preset', 'map', '--concurrency', '2', '--expect', 'selector=[data-url="/user/logout"] >> xpath=ancestor::nav');
  assert.equal(sweep.passed, map.routeCount);
});
