// What finding its own way costs `verify`, beside an `inspect` that is told the page.
import { compare, webTester } from '../support/bench.mjs';
import { startApp, warmUp } from '../support/plants.mjs';

export default async function (t) {
  const app = await startApp(t, 'next');
  await warmUp(app);
  const file = 'app/reports/Breakdown.jsx';
  for (const [title, from, to, status] of [['A harmless edit', 'members in all', 'members on the books', 0], ['A crash', 'sum + row.count', 'sum + row.stats.count', 1]]) {
    app.edit(file, from, to);
    await compare(`${title} two clicks deep, in a Next app of 20 pages`, {
      'inspect /reports': webTester(app, ['inspect', '/reports']),
      'inspect /reports --quick': webTester(app, ['inspect', '/reports', '--quick']),
      verify: webTester(app, ['verify'], { status }),
    }, { rounds: 5 });
  }
}
