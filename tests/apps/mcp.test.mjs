import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { npmPackages } from '../support/packages.mjs';
import { BIN, Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

test("the protocol's own client lists the tools, and runs a passing and a failing inspect", async (t) => {
  const require = createRequire(`${await npmPackages('@modelcontextprotocol/sdk@1.32.3')}/`);
  const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
  const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
  const site = await serve(t, { '/': '<button onclick="this.textContent=`Saved`">Save</button>' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, EXPECT_TIMEOUT_MS: '300' });
  const client = new Client({ name: 'test', version: '0' });
  await client.connect(new StdioClientTransport({ command: BIN, args: ['mcp'], cwd: project.dir, env: project.env }));
  try {
    const { tools } = await client.listTools();
    assert.deepEqual(tools[0].inputSchema.required, ['url']);

    const progress = [];
    const inspect = (expect) => client.callTool(
      { name: 'inspect', arguments: { url: '/', quick: true, step: ['click:button'], expect } },
      undefined,
      { onprogress: (update) => progress.push(update) },
    );
    const pass = await inspect(['text=Saved']);
    await (await project.bothWays?.begin())?.();
    assert.deepEqual([pass.isError, pass.content.length], [false, 1]);
    assert.match(pass.content[0].text, /^PASS .*\n.*report\.html$/);
    assert.ok(progress.length > 0);

    const fail = await inspect(['text=Lost']);
    assert.equal(fail.isError, true);
    assert.match(fail.content[0].text, /^FAIL [^]*text=Lost/);
    assert.ok(fail.content.every(({ type }) => type === 'text'));
    assert.match(fail.content.map(({ text }) => text).join('\n'), /\/final\.png/);
  } finally {
    await client.close();
  }
});

test('its client for revision 2026-07-28 connects with no handshake, and calls a tool', async (t) => {
  const require = createRequire(`${await npmPackages('@modelcontextprotocol/client@2.6.0')}/`);
  const { Client } = require('@modelcontextprotocol/client');
  const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');
  const project = new Project(t);
  const client = new Client({ name: 'test', version: '0' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport({ command: BIN, args: ['mcp'], cwd: project.dir, env: project.env }));
  try {
    assert.equal(client.getNegotiatedProtocolVersion(), '2026-07-28');
    assert.ok((await client.listTools()).tools.some(({ name }) => name === 'do'));
    assert.match((await client.callTool({ name: 'help', arguments: { command: ['do'] } })).content[0].text, /--save-journey/);
  } finally {
    await client.close();
  }
});
