// One page at five sizes beside a quick look at it. The aim is a ratio of at most 5.
import { join } from 'node:path';
import { compare, webTester } from '../support/bench.mjs';
import { npmPackages } from '../support/packages.mjs';
import { Project, REPO } from '../support/project.mjs';

export default async function (t) {
  const project = new Project(t);
  const sites = {
    'the sample shop': join(REPO, 'tests/shop'),
    TodoMVC: join(await npmPackages('todomvc@0.1.1'), 'node_modules/todomvc/examples/vanillajs'),
  };
  for (const [name, folder] of Object.entries(sites)) {
    await compare(`Health of ${name}`, {
      'inspect --quick': webTester(project, ['inspect', '/', '--serve', folder, '--quick']),
      'health, five sizes': webTester(project, ['health', '/', '--serve', folder, '--fail-on', 'never']),
      'health, one size': webTester(project, ['health', '/', '--serve', folder, '--fail-on', 'never', '--viewport', 'phone']),
    });
  }
}
