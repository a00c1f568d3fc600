import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { withPages } from '../support/live.mjs';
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

test('the tools come from the command table, in under 10 KB', async (t) => {
  const { ask, child } = connect(new Project(t));
  assert.equal((await ask({ id: 1, method: 'initialize', params: { protocolVersion: '2025-03-26' } })).result.protocolVersion, '2025-03-26');
  const listed = await ask({ id: 2, method: 'tools/list' });
  const size = Buffer.byteLength(JSON.stringify(listed));
  assert.ok(size < 10_000, `tools/list has ${size} bytes`);
  const tools = Object.fromEntries(listed.result.tools.map(({ name, inputSchema }) => [name, inputSchema.properties]));
  assert.deepEqual([tools.inspect.url.type, tools.inspect.step.type, tools.inspect.quick.type], ['string', 'array', 'boolean']);
  assert.deepEqual([tools.do.step.type, tools.close.page.type, tools.app.action.enum], ['array', 'string', ['start', 'stop', 'restart', 'status', 'logs']]);
  assert.deepEqual(Object.keys(tools).filter((name) => !tools[name].folder), []);
  assert.deepEqual(listed.result.tools.filter(({ annotations }) => annotations?.readOnlyHint).map(({ name }) => name), ['kb', 'runs_list', 'runs_show', 'help']);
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
    [{ url: '/', flags: ['--locale=12'] }, /--locale takes a language tag/],
    [{ url: '/', folder: 'app' }, /absolute path/],
    [{ url: '/', folder: '/no/such/folder' }, /cannot work in \/no\/such\/folder/],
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

test('revision 2026-07-28 needs no handshake, and each request names its version', async (t) => {
  const { ask, child } = connect(new Project(t));
  const meta = (version, capabilities) => ({ 'io.modelcontextprotocol/protocolVersion': version, 'io.modelcontextprotocol/clientCapabilities': capabilities });
  const _meta = meta('2026-07-28', {});
  const { result: found } = await ask({ id: 1, method: 'server/discover', params: { _meta } });
  assert.deepEqual([found.supportedVersions[0], found.capabilities, found._meta['io.modelcontextprotocol/serverInfo'].name], ['2026-07-28', { tools: {} }, 'web-tester']);
  const { result: listed } = await ask({ id: 2, method: 'tools/list', params: { _meta } });
  for (const { resultType, ttlMs, cacheScope } of [found, listed]) assert.deepEqual([resultType, ttlMs > 0, cacheScope], ['complete', true, 'public']);
  const { result: helped } = await ask({ id: 3, method: 'tools/call', params: { _meta, name: 'help', arguments: { command: 'steps' } } });
  assert.deepEqual([helped.resultType, helped.isError, /click:/.test(helped.content[0].text)], ['complete', false, true]);
  const { error } = await ask({ id: 4, method: 'tools/list', params: { _meta: meta('2099-01-01', {}) } });
  assert.deepEqual([error.code, error.data], [-32022, { supported: found.supportedVersions, requested: '2099-01-01' }]);
  assert.equal((await ask({ id: 5, method: 'tools/list', params: { _meta: meta('2026-07-28') } })).error.code, -32602);
  child.stdin.end();
  await child.done;
});

test('an open page in another folder: look returns its image, and a failure only a path', async (t) => {
  const site = await serve(t, { '/': '<button onclick="this.textContent = `Saved`">Save</button>' });
  const project = await withPages(t, () => new Project(t, { 'web/.web-tester/config.json': { baseUrl: site.origin } }, { EXPECT_TIMEOUT_MS: '200' }));
  const { call, child } = connect(project);
  const folder = project.path('web');
  const types = ({ isError, content }) => [isError, ...content.map(({ type }) => type)];
  assert.deepEqual(types(await call('inspect', { folder, url: '/', keep: true })), [false, 'text']);
  const looked = await call('do', { folder, step: ['click:button', 'look'] });
  assert.deepEqual(types(looked), [false, 'text', 'image']);
  assert.equal(Buffer.from(looked.content[1].data, 'base64').toString('latin1', 1, 4), 'PNG');
  const failed = await call('do', { folder, step: 'look', expect: 'text=Lost' });
  assert.deepEqual([...new Set(types(failed))], [true, 'text']);
  assert.match(failed.content.map(({ text }) => text).join('\n'), /\/web\/\.web-tester\/runs\/.*final\.png/);
  assert.match((await call('do', {})).content[0].text, /no page is open/);
  assert.match((await call('app', { folder, action: 'status' })).content[0].text, /did not start answers/);
  assert.match((await call('app', { folder, action: 'run' })).content[0].text, /"action" takes one of: start, stop/);
  await call('do', { folder, expect: 'text=Saved' });
  assert.deepEqual(types(await call('close', { folder })), [false, 'text']);
  child.stdin.end();
  await child.done;
});
