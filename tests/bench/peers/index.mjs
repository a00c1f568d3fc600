// The programs that web-tester is timed against, all on one Chromium.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { command } from '../../support/bench.mjs';
import { npmPackages } from '../../support/packages.mjs';
import { Project } from '../../support/project.mjs';

export function projectForPeers(t) {
  const find = 'command -v chromium-headless-shell || command -v chromium';
  // What must end before the project's folder goes.
  const closers = [];
  t.after(() => Promise.all(closers.map((close) => close())));
  const project = new Project(t, {}, { WEB_TESTER_BROWSER: process.env.WEB_TESTER_BROWSER || execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim() });
  return Object.assign(project, { closers });
}

const script = (name) => [process.execPath, fileURLToPath(new URL(name, import.meta.url))];

export async function playwright(project, args) {
  return command(project, [...script('playwright.mjs'), ...args], { env: { PACKAGES: await npmPackages('playwright-core@1.66.1') } });
}

export function bareCdp(project, args) {
  return command(project, [...script('cdp.mjs'), ...args]);
}

/** Resolves to a function that makes a contender of the native binary's arguments. */
export async function agentBrowserCommands(project) {
  const program = project.path('agent-browser');
  const packages = await npmPackages('agent-browser@0.41.2');
  fs.copyFileSync(join(packages, `node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`), program);
  fs.chmodSync(program, 0o755);
  const env = { AGENT_BROWSER_EXECUTABLE_PATH: project.env.WEB_TESTER_BROWSER };
  project.closers.push(() => command(project, [program, 'close'], { env })({})); // after a failure
  return (args, input) => command(project, [program, ...args], { env, input, ownMemory: false });
}

/** One call of its `batch`, which starts the daemon and the browser, and ends them. */
export async function agentBrowser(project, commands) {
  return (await agentBrowserCommands(project))(['batch', '--bail'], JSON.stringify([...commands, ['close']]));
}
