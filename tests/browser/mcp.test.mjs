import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

function connect(project) {
  const child = project.start(['mcp'], { input: null });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = async (message) => {
    send(message);
    return JSON.parse((await lines.next()).value);
  };
  const call = async (name, args) => (await ask({ id: 'call', method: 'tools/call', params: { name, arguments: args } })).result;
  return { child, send, ask, call };
}

test('the tools come from the command table, in under 8 KB', async (t) => {
  const { ask, child } = connect(new Project(t));
  assert.equal((await ask({ id: 1, method: 'initialize', params: { protocolVersion: '2025-03-26' } })).result.protocolVersion, '2025-03-26');
  const listed = await ask({ id: 2, method: 'tools/list' });
  const size = Buffer.byteLength(JSON.stringify(listed));
  assert.ok(size < 8000, `tools/list has ${size} bytes`);
  const tools = Object.fromEntries(listed.result.tools.map(({ name, inputSchema }) => [name, inputSchema.properties]));
  assert.deepEqual([tools.inspect.url.type, tools.inspect.step.type, tools.inspect.quick.type], ['string', 'array', 'boolean']);
  assert.ok(tools.journey.name && tools.export.out && !tools.mcp && !tools.remote);
  child.stdin.end();
  assert.equal((await child.done).status, 0);
});

test('a wrong message or call gets an error, and the server goes on', async (t) => {
  const { ask, call, child } = connect(new Project(t));
  assert.equal((await ask('{"id":')).error.code, -32700);
  assert.equal((await ask('[]')).error.code, -32600);
  assert.equal((await ask({ id: 1, method: 'resources/list' })).error.code, -32601);
  assert.equal((await ask({ id: 2, method: 'tools/call', params: { name: 'remote' } })).error.code, -32602);
  for (const [args, pattern] of [
    [{ url: '/', stpe: 'reload' }, /unknown parameter "stpe"; did you mean step/],
    [{ url: '/', quick: 'yes' }, /"quick" takes true or false/],
    [{ url: '/', steps: ['clik:a'] }, /unknown step "clik:a"/],
    [{ url: '/', failOn: 'typo' }, /typo/],
    [{}, /needs URL/],
  ]) {
    const { isError, content } = await call('inspect', args);
    assert.equal(isError, true);
    assert.match(content[0].text, pattern);
  }
  child.kill('SIGTERM');
  assert.equal((await child.done).status, 130);
});

test('a cancelled call stops and gets no answer, and the next one starts afresh', async (t) => {
  const site = await serve(t, { '/': 'Hello<input type=password oninput="fetch(`/reply`)">' });
  const { send, ask, call, child } = connect(new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin }));
  send({ id: 'slow', method: 'tools/call', params: { name: 'inspect', arguments: { url: '/', quick: true, step: ['fill:input=Hello', 'wait-until:#never --deadline 3000'] } } });
  while ((await once(site.server, 'request'))[0].url !== '/reply');
  assert.deepEqual(await ask({ id: 1, method: 'ping' }), { id: 1, result: {}, jsonrpc: '2.0' });
  send({ method: 'notifications/cancelled', params: { requestId: 'slow' } });
  const { isError, content } = await call('inspect', { url: '/', quick: true, expect: 'text=Hello', json: true });
  const result = JSON.parse(content[0].text);
  assert.deepEqual([isError, result.ok], [false, true]);
  assert.match(result.rerun, /^web-tester inspect .*text=Hello/);
  child.stdin.end();
  assert.equal((await child.done).status, 0);
});
