// What changed server lines cost a flow, and what the probes cost the server.
import assert from 'node:assert/strict';
import { compare, webTester } from '../support/bench.mjs';
import { FLOWS, startFullStack } from '../support/full-stack.mjs';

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

export default async function (t) {
  for (const [name, count] of [['next', 20], ['express', 500], ['django', 200]]) {
    const plain = await startFullStack(t, name, { probe: false });
    const probed = await startFullStack(t, name);
    await compare(`A warm request to ${name}`, { '"probe": false': requests(plain, count), 'with probes': requests(probed, count) }, { rounds: 11 });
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
