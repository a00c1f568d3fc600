import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { make } from './support/make.mjs';
import { Project } from './support/project.mjs';

const listFiles = (folder) => fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());

test('install puts everything under DESTDIR and PREFIX, and uninstall takes only that away', (t) => {
  const project = new Project(t, { 'a stage/opt/wt/bin/other': '' });
  const places = [`DESTDIR=${project.path('a stage')}`, 'PREFIX=/opt/wt'];
  const prefix = project.path('a stage/opt/wt');
  make('install', ...places);

  const files = listFiles(prefix);
  for (const name of [
    'share/man/man1/web-tester.1',
    'share/bash-completion/completions/web-tester',
    'share/zsh/site-functions/_web-tester',
    'share/fish/vendor_completions.d/web-tester.fish',
    'share/doc/web-tester/docs/contributing.md',
  ]) assert.ok(files.includes(name), name);
  assert.match(execFileSync(join(prefix, 'bin/web-tester'), ['help'], { cwd: project.dir, encoding: 'utf8' }), /^Check an edit:/m);

  make('uninstall', ...places);
  assert.deepEqual(listFiles(prefix), ['bin/other']);
});
