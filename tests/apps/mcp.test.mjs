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
    assert.deepEqual([pass.isError, pass.content.length], [false, 1]);
    assert.match(pass.content[0].text, /^PASS .*\n.*report\.html$/);
    assert.ok(progress.length > 0);

    const fail = await inspect(['text=Lost']);
    assert.equal(fail.isError, true);
    assert.match(fail.content[0].text, /^FAIL [^]*text=Lost/);
    assert.deepEqual([fail.content[1].mimeType, Buffer.from(fail.content[1].data, 'base64').toString('latin1', 1, 4)], ['image/png', 'PNG']);
  } finally {
    await client.close();
  }
});
