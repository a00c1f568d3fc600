// What reading a page of 24,000 elements adds to loading it.
import { compare, webTester } from '../support/bench.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

export default async function (t) {
  const rows = Array.from({ length: 4000 }, (_, row) => `<tr><td>Row ${row + 1}<td>Ada<td>$${row}<td><button>Edit</button>`);
  const { origin } = await serve(t, { '/': `<!doctype html><table>${rows.join('')}</table><button>Next page</button>` });
  const project = new Project(t);
  const call = (...flags) => webTester(project, ['inspect', origin, '--quick', ...flags]);
  await compare('A table of 4,000 rows', {
    'load only': call(),
    'text=': call('--expect', 'text=Next page'),
    'no-text=': call('--expect', 'no-text=Payment failed'),
    outline: call('--step', 'outline'),
  }, { rounds: 3 });
}
