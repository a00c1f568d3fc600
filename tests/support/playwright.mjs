// Exports journeys, and runs the specs under @playwright/test.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { npmPackages } from './packages.mjs';

/** Resolves to [{ title, ok, why, warning }], one for each spec that `web-tester export` writes for `names`. */
export async function runExported(project, names) {
  const modules = join(await npmPackages('@playwright/test@1.66.1'), 'node_modules');
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium-headless-shell || command -v chromium'], { encoding: 'utf8' }).trim();
  project.write({ 'playwright.config.mjs': `export default ${JSON.stringify({ testDir: 'e2e', workers: 1, reporter: 'json', use: { launchOptions: { executablePath } } })};` });
  if (!project.exists('node_modules')) fs.symlinkSync(modules, project.path('node_modules'));
  const exported = await project.run(['export', ...names]);
  assert.equal(exported.status, 0, exported.output);
  const stdout = await new Promise((resolve) => {
    execFile(process.execPath, [join(modules, '@playwright/test/cli.js'), 'test'], { cwd: project.dir, env: project.env, maxBuffer: Infinity }, (error, output) => resolve(output));
  });
  const warning = exported.stdout.match(/^warning: .*/m)?.[0];
  const { suites, errors } = JSON.parse(stdout);
  assert.deepEqual(errors, []);
  return suites.flatMap((suite) => suite.specs).map(({ title, ok, tests: [{ results: [{ error }] }] }) => ({ title, ok, warning, why: `${title}: ${error?.message}\n${error?.snippet}` }));
}
