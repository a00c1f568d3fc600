// Whether a sweep's time for each URL, and its memory, stay flat as it grows. URLS sets the sizes.
import { compare, webTester } from '../support/bench.mjs';
import { Project } from '../support/project.mjs';
import { serveTodoMvc } from '../support/todomvc.mjs';

const COUNTS = (process.env.URLS ?? '100 400').split(' ').map(Number);

export default async function (t) {
  const url = (await serveTodoMvc(t))('vanillajs');
  const project = new Project(t);
  const contenders = COUNTS.map((count) => {
    project.write({ [`${count}.txt`]: Array.from({ length: count }, (_, index) => `${url}?page=${index}\n`).join('') });
    return [`${count} URLs`, webTester(project, ['sweep', '--urls-file', `${count}.txt`, '--concurrency', '2'])];
  });
  await compare('Sweeps of growing size, two pages at a time', Object.fromEntries(contenders), { once: true, units: { name: 'URL', counts: COUNTS } });
}
