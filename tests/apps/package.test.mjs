import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { flowFlags } from '../support/flows.mjs';
import { make } from '../support/make.mjs';
import { Project, REPO } from '../support/project.mjs';

test("the Debian package's program does the main job from an empty folder", (t) => {
  const project = new Project(t);
  const run = (program, ...args) => execFileSync(program, args, { cwd: project.dir, env: project.env, encoding: 'utf8' });
  const file = make('deb').trim().split('\n').at(-1);
  assert.match(run('dpkg-deb', '--field', file, 'Depends'), /libvpx.*chromium-headless-shell/);

  const root = join(project.tmp, 'root');
  run('dpkg-deb', '--extract', file, root);
  const flow = flowFlags(['click:role=link[name="Harbour teapot"]', 'click:role=button[name="Add to cart"]'], ['text=View cart']);
  const [verdict, report] = run(join(root, 'usr/bin/web-tester'), 'inspect', '/', '--serve', join(REPO, 'tests/shop'), ...flow).split('\n');
  assert.match(verdict, /^PASS /);
  assert.match(project.read(report), /video\/webm/);
});
