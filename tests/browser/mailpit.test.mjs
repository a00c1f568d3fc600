// Reading mail through a stand-in for Mailpit's API. tests/apps/mail.test.mjs uses the real one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const letter = (ID, Address) => ({ ID, To: [{ Address }] });

/** Waits for a code. `messages` is newest first, and a visit to the page delivers `arriving`. */
async function awaitCode(t, { messages = [], arriving = [], routes, deadline = 30 }) {
  const site = await serve(t, {
    '/': (_, response) => {
      messages.unshift(...arriving.splice(0));
      response.end('<!doctype html><input id=code>');
    },
    '/api/v1/messages': ({ query }, response) => response.end(JSON.stringify({ messages: messages.slice(Number(query.get('start'))).slice(0, Number(query.get('limit'))) })),
    '/api/v1/message/old/raw': 'Subject: Old\r\n\r\nYour code is 111111',
    '/api/v1/message/new/raw': 'Subject: New\r\n\r\nYour code is 482913',
    ...routes,
  });
  const project = new Project(t, { '.web-tester/config.json': { baseUrl: site.origin, mail: { mailpit: site.origin } } });
  return project.run(['inspect', '/', '--quick', '--step', `await-email:code --to me@example.test --deadline ${deadline}`, '--step', 'fill:#code={{code}}', '--expect', 'js=code.value === "482913"']);
}

test("a message is found behind more than a page of other people's", async (t) => {
  const others = Array.from({ length: 70 }, (_, index) => letter(`other${index}`, 'else@example.test'));
  const run = await awaitCode(t, { messages: [letter('old', 'me@example.test')], arriving: [...others, letter('new', 'Me@Example.test')] });
  assert.equal(run.status, 0, run.output);
});

test('mail from before the run is not read', async (t) => {
  const run = await awaitCode(t, { messages: [letter('old', 'me@example.test')], deadline: 0.2 });
  assert.equal(run.status, 1, run.output);
  assert.match(run.stdout, /nothing reached Mailpit/);
});

test('a server that is no Mailpit is named, with status 3', async (t) => {
  const run = await awaitCode(t, { routes: { '/api/v1/messages': '<h1>Welcome</h1>' } });
  assert.equal(run.status, 3, run.output);
  assert.match(run.output, /\(mail\.mailpit\) does not answer as Mailpit does/);
});
