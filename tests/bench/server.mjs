// What changed server lines cost a flow, and what the probes cost the server.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { compare, webTester } from '../support/bench.mjs';
import { FLOWS, RECENT_PYTHON, startFullStack } from '../support/full-stack.mjs';
import { NEEDS_CONDA, condaPackages } from '../support/packages.mjs';

/** A contender that asks for the front page `count` times, and gives the time of one request. */
function requests(app, count) {
  return async () => {
    const start = performance.now();
    for (let done = 0; done < count; done++) {
      const response = await fetch(app.url);
      assert.match(await response.text(), /Fix the kettle/);
    }
    return { ms: (performance.now() - start) / count };
  };
}

/** The CPU time so far of the processes that work in the app's folder. Linux only. */
function cpuMs(app) {
  const folder = fs.realpathSync(app.dir);
  const read = (pid) => {
    try {
      const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').pop().split(' ').slice(11, 13).map(Number);
      return fs.readlinkSync(`/proc/${pid}/cwd`) === folder ? 10 * (user + system) : 0;
    } catch {
      return 0; // It has ended, or is another user's.
    }
  };
  return fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)).reduce((sum, pid) => sum + read(pid), 0);
}

/** As `requests`, but gives the server's CPU time, which other work on the machine disturbs less. */
function work(app, count) {
  return async () => {
    const start = cpuMs(app);
    await requests(app, count)();
    return { ms: (cpuMs(app) - start) / count };
  };
}

export default async function (t) {
  const servers = [{ name: 'next', count: 20 }, { name: 'express', count: 500 }, { name: 'django', count: 200 }];
  if (!NEEDS_CONDA.skip) {
    const command = `${await condaPackages(...RECENT_PYTHON)}/bin/python3 manage.py runserver 127.0.0.1:$PORT`;
    servers.push({ name: 'django', title: 'django in Python 3.14', count: 200, app: { command } });
  }
  for (const { name, title = name, count, app } of servers) {
    const plain = await startFullStack(t, name, { ...app, probe: false });
    const probed = await startFullStack(t, name, app);
    const measures = { 'by the clock': requests, ...(process.platform === 'linux' && { "by the server's CPU time": work }) };
    for (const [way, measure] of Object.entries(measures)) {
      await compare(`A warm request to ${title}, ${way}`, { '"probe": false': measure(plain, count), 'with probes': measure(probed, count) }, { rounds: 11 });
    }
    await plain.run(['app', 'stop']);

    if (name === 'next') {
      probed.edit(...probed.edits.wording);
      probed.edit(...probed.edits.branch);
      const flow = ['inspect', '/', '--quick', ...FLOWS.add];
      await compare('A two-step flow on a warm Next server, with two server lines edited', {
        '--no-changes': webTester(probed, [...flow, '--no-changes']),
        // Exit status 1 shows that the unrun line was found.
        'with changed lines': webTester(probed, [...flow, '--fail-on', 'unrun-changes'], { status: 1 }),
      }, { rounds: 11 });
    }
    await probed.run(['app', 'stop']);
  }
}
