// What it costs to report which changed lines ran, and to learn for impact, on real dev servers.
import { compare, webTester } from '../support/bench.mjs';
import { startApp } from '../support/dev-server.mjs';

const FLOW = ['inspect', '/', '--quick',
  '--step', 'click:role=button[name="Add Cup"]', '--step', 'click:role=button[name="Checkout"]', '--expect', 'text=Thank you'];

export default async function (t) {
  for (const [name, source] of [['vite-react', 'src'], ['next', 'app']]) {
    const app = await startApp(t, name);
    app.edit(`${source}/price.js`, '0.9', '0.8');
    app.edit(`${source}/shop.css`, 'gray', 'silver');
    await compare(`Changed-line coverage on ${name}, with a script and a style sheet edited`, {
      '--no-changes': webTester(app, [...FLOW, '--no-changes']),
      // Exit status 1 shows that the unrun lines were found.
      'with coverage': webTester(app, [...FLOW, '--fail-on', 'unrun-changes'], { status: 1 }),
    }, { rounds: 11 });
    app.commit();
    const sweep = ['sweep', '/?1', '/?2', '/?3', '/?4', '--concurrency', '2'];
    await compare(`Learning for impact on ${name}, in a sweep of 4 pages`, {
      '--no-learn': webTester(app, [...sweep, '--no-learn']),
      learning: webTester(app, sweep),
    }, { rounds: 5 });
  }
}
