// The TodoMVC task from a cold start, with a picture after each step.
import { compare, webTester } from '../support/bench.mjs';
import { serveTodoMvc, TASK } from '../support/todomvc.mjs';
import { agentBrowser, bareCdp, playwright, projectForPeers } from './peers/index.mjs';

function agentBrowserTask(url) {
  const steps = [
    ['open', url],
    ...['milk', 'eggs', 'tea'].flatMap((title) => [['fill', '#new-todo', title], ['press', 'Enter']]),
    ['click', '#todo-list li:first-child .toggle'],
    ['click', '#filters [href="#/active"]'],
  ];
  return [
    ['set', 'viewport', '1280', '900'],
    ...steps.flatMap((step, index) => [step, ['screenshot', `./step-${index}.png`]]),
    ['wait', '--fn', String.raw`/^eggs\s+tea\s*$/.test(document.querySelector('#todo-list').innerText)`],
  ];
}

export default async function (t) {
  const url = (await serveTodoMvc(t))('vanillajs');
  const project = projectForPeers(t);
  await compare('TodoMVC: add three, complete one, filter', {
    'web-tester --quick': webTester(project, ['inspect', url, ...TASK, '--quick']),
    'web-tester with video': webTester(project, ['inspect', url, ...TASK]),
    'playwright-core': await playwright(project, ['todo', url]),
    'agent-browser': await agentBrowser(project, agentBrowserTask(url)),
    'bare CDP': bareCdp(project, ['todo', url]),
  }, { rounds: 11 });
}
