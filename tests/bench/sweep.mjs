// Thirty apps, each on its own framework: load, find the input, take a picture.
import { compare, webTester } from '../support/bench.mjs';
import { serveTodoMvc, WORKING } from '../support/todomvc.mjs';
import { bareCdp, playwright, projectForPeers } from './peers/index.mjs';

export default async function (t) {
  // Polymer's input is in a shadow root, where the floor's plain query does not look.
  const urls = WORKING.filter((name) => name !== 'polymer').slice(0, 30).map(await serveTodoMvc(t));
  const project = projectForPeers(t);
  await compare('Sweep of 30 pages, two at a time', {
    'web-tester': webTester(project, ['sweep', ...urls, '--concurrency', '2', '--expect', 'selector=#new-todo', '--fail-on', 'none']),
    'playwright-core': await playwright(project, ['sweep', ...urls]),
    'bare CDP': bareCdp(project, ['sweep', ...urls]),
  }, { rounds: 5 });
}
