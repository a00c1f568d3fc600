// An open page: what one click costs, and what the page costs while nobody uses it.
// IDLE_SECONDS sets how long the noisy page is watched.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { compare, printTable, webTester } from '../support/bench.mjs';
import { Repository } from '../support/git.mjs';
import { keptProcesses, pageKeepers, withPages } from '../support/live.mjs';
import { listProcesses } from '../support/processes.mjs';
import { serve } from '../support/server.mjs';
import { serveTodoMvc } from '../support/todomvc.mjs';
import { agentBrowserCommands, projectForPeers } from './peers/index.mjs';

const SECONDS = Number(process.env.IDLE_SECONDS ?? (process.env.ROUNDS === '0' ? 1 : 40));

// 36,000 lines are what a page that logs ten a second writes in an hour.
const NOISY = `<h1>Noisy</h1><script>let count = 0;
setInterval(() => {
  for (let line = 0; line < 50; line++) console.log('line', count++, { padding: 'x'.repeat(500) + count });
  fetch('/reply?at=' + count);
}, 50)</script>`;

// Each load brings 300 KB of styles, a script with a changed line, and a frame.
const RELOADING = {
  'index.html': `<h1 class=rule-1>Again</h1><link rel=stylesheet href=app.css><script src=app.js></script><iframe srcdoc=Frame></iframe>
<script>setTimeout(() => location.reload(), Number(localStorage.pause ?? 1e6))</script>`,
  'app.css': Array.from({ length: 10_000 }, (_, index) => `.rule-${index} { color: #123456 }\n`).join(''),
  'app.js': 'window.loads = 1;\n',
};

async function watchReloading(t) {
  const repo = await withPages(t, () => new Repository(t, RELOADING));
  repo.edit('app.js', '1', '2');
  await webTester(repo, ['inspect', '/', '--serve', '.', '--keep', '--allow', 'loops', '--step', 'eval:localStorage.pause = 50, void setTimeout(() => location.reload(), 2000)'])({});
  return watch(repo, 'A page that keeps reloading', SECONDS, 4);
}

const inTurn = (...commands) => async (options) => {
  const total = { ms: 0, bytes: 0 };
  for (const run of commands) {
    const { ms, bytes } = await run(options);
    Object.assign(total, { ms: total.ms + ms, bytes: total.bytes + bytes });
  }
  return total;
};

async function clicks(project, url) {
  const add = ['fill:#new-todo=milk', 'press:Enter'].flatMap((step) => ['--step', step]);
  const agentBrowser = await agentBrowserCommands(project);
  await webTester(project, ['inspect', url, '--keep', ...add])({});
  for (const args of [['open', url], ['fill', '#new-todo', 'milk'], ['press', 'Enter']]) await agentBrowser(args)({});
  await compare('One click on TodoMVC, and what the page shows then', {
    'web-tester do': webTester(project, ['do', 'click:.toggle'], { ownMemory: false }),
    'agent-browser click, snapshot -i': inTurn(agentBrowser(['click', '.toggle']), agentBrowser(['snapshot', '-i'])),
    'web-tester inspect --quick': webTester(project, ['inspect', url, '--quick', '--step', 'click:#new-todo', '--step', 'outline'], { ownMemory: false }),
  }, { rounds: 21 });
}

/** The CPU time of all of a process's threads. Linux only. */
function cpuMs(pid) {
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + Number(fs.readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8').split(' ')[0]) / 1e6, 0);
}

const megabytes = (pids) => (execFileSync('ps', ['-o', 'rss=', '-p', pids.join(',')], { encoding: 'utf8' }).trim().split(/\s+/).reduce((sum, size) => sum + Number(size), 0) / 1024).toFixed(0);

async function watch(project, name, seconds, parts) {
  const [{ pid }] = pageKeepers(project);
  const groups = keptProcesses(project).map(({ group }) => group);
  const renderers = () => listProcesses().filter(({ group, args }) => groups.includes(group) && args.includes('--type=renderer')).map((each) => each.pid);
  const start = cpuMs(pid);
  const rows = [];
  for (let part = 1; part <= parts; part++) {
    await sleep(seconds * 1000 / parts);
    rows.push({ '': name, Seconds: seconds * part / parts, 'Own CPU ms': (cpuMs(pid) - start).toFixed(1), 'Own MB': megabytes([pid]), "Renderers' MB": megabytes(renderers()) });
  }
  return rows;
}

export default async function (t) {
  const url = (await serveTodoMvc(t))('vanillajs');
  const site = await serve(t, { '/': NOISY });
  const project = projectForPeers(t);
  try {
    await clicks(project, url);
    if (process.platform !== 'linux') return;
    const rows = await watch(project, 'A quiet page', SECONDS / 4, 1);
    await webTester(project, ['inspect', site.origin, '--keep'])({});
    rows.push(...await watch(project, '1,000 lines and 20 requests a second', SECONDS, 4));
    await project.run(['close']);
    rows.push(...await watchReloading(t));
    printTable('An open page that nobody uses', rows);
  } finally {
    await project.run(['close']);
  }
}
