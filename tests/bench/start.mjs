// Commands that need no browser, beside a program that does nothing.
import { command, compare, webTester } from '../support/bench.mjs';
import { Project } from '../support/project.mjs';

export default async function (t) {
  const project = new Project(t);
  const options = { ownMemory: false }; // they end too soon to watch
  await compare('Start-up', {
    true: command(project, ['true'], options),
    'web-tester help': webTester(project, ['help'], options),
    'web-tester kb': webTester(project, ['kb'], options),
  }, { rounds: 101 });
}
