// A new user's first session, on Gitea.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { NEEDS_CONDA, startGitea } from '../support/gitea.mjs';
import { BIN, Project } from '../support/project.mjs';

const flags = (steps) => steps.flatMap((step) => ['--step', step]);

const CREATE_AND_DELETE = [
  'fill:#repo_name=try-{{unique}}',
  'click:role=button[name="Create Repository"]',
  'expect:url=/ada/try-{{unique}}',
  'goto:/ada/try-{{unique}}/settings',
  'click:role=button[name="Delete This Repository"]',
  'fill:#delete-repo-modal >> input[name=repo_name]=try-{{unique}}',
  'click:role=button[name="Delete Repository"]',
];

test('init, a login, map, sweep, a journey and the pre-push hook, on Gitea', NEEDS_CONDA, async (t) => {
  const gitea = await startGitea(t);
  const project = new Project(t, { 'templates/repo.tmpl': 'one\n' });
  fs.symlinkSync(BIN, join(project.home, 'web-tester'));
  project.env.PATH = `${project.home}:${project.env.PATH}`;
  async function pass(...args) {
    const run = await project.run(args);
    assert.equal(run.status, 0, run.output);
    return run;
  }
  const commit = () => [['add', '.'], ['commit', '-m', 'Work']].forEach((args) => project.git(...args));
  const push = () => promisify(execFile)('git', ['push', 'origin', 'HEAD'], { cwd: project.dir, env: project.env });
  project.git('init');
  project.git('init', '--bare', join(project.home, 'origin.git'));
  project.git('remote', 'add', 'origin', join(project.home, 'origin.git'));

  await pass('init', '--yes', '--base-url', gitea.origin);
  await pass('inspect', '/user/login', ...flags(gitea.signIn), '--expect', 'title=Dashboard', '--save-session', '--save-journey', 'login');
  await pass('map', '--limit', '8', '--max-journeys', '1');
  assert.match(project.read('.web-tester/urls-map.txt'), /^\/(issues|pulls|milestones|notifications)\b/m);
  await pass('sweep', '--preset', 'map');
  await pass('inspect', '/repo/create', '--quick', ...flags(CREATE_AND_DELETE), '--expect', 'text=The repository has been deleted', '--save-journey', 'repository');
  await pass('journey', 'repository');
  assert.deepEqual(await (await gitea.api('GET', '/user/repos')).json(), []);

  project.write({ '.web-tester/impact-rules.json': { rules: [{ name: 'Repositories', when_changed_any: ['templates/**'], journey: 'repository' }] } });
  commit();
  await push();
  await pass('impact', '--install-hook', '--strict');

  // With an account, the hook needs no saved login.
  const accounts = { default: { login: 'login', probe: { url: '/user/settings', expect: 'text=Public Profile' } } };
  project.write({
    'templates/repo.tmpl': 'two\n',
    '.web-tester/config.json': { baseUrl: gitea.origin, accounts },
  });
  for (const path of project.grep('"cookies"', project.home)) fs.rmSync(path);
  commit();
  const pushed = await push();
  await (await project.bothWays?.begin())?.();
  assert.match(pushed.stderr + pushed.stdout, /Signing in as default[^]*^PASS/m);

  const journey = project.json('.web-tester/journeys/repository.json');
  project.write({ 'templates/repo.tmpl': 'three\n', '.web-tester/journeys/repository.json': { ...journey, url: '/repo/moved', steps: [], expectations: [] } });
  commit();
  await assert.rejects(push(), ({ stdout, stderr }) => /^FAIL[^]*404/m.test(stdout + stderr));

  assert.deepEqual(project.grep(gitea.password), []);
  assert.doesNotMatch(project.git('log', '-p'), new RegExp(gitea.password));
});
