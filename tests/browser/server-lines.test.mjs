// Changed lines of plain Node and Python servers, which web-tester starts with its probes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Repository, changedFiles } from '../support/git.mjs';
import { freePort } from '../support/server.mjs';

const NODE = {
  command: 'node server.cjs',
  store: 'price.cjs',
  files: {
    'server.cjs': `const price = require('./price.cjs');
require('http').createServer(async (request, response) => {
  const name = request.url.slice(1);
  const text = await (price[name] ?? String)();
  response.setHeader('content-type', 'text/html');
  response.end('<title>Shop</title><p>Total ' + text);
}).listen(process.env.PORT, '127.0.0.1');
`,
    'price.cjs': `const API_KEY = 'old';
function loadRate() {
  return 10;
}
const RATE = loadRate();
exports.total = (count = 1) => {
  if (count > 5) {
    return 20;
  }
  return count > 2 ? 30 : RATE + 40;
};
exports.refund = () => {
  return 50;
};
exports.parse = () => {
  try {
    JSON.parse('{');
    return 60;
  } catch {
    return 70;
  }
};
exports.settings = () => 'from ' + globalThis.own;
`,
    'own.cjs': "globalThis.own = 'the user';\n",
  },
  env: { NODE_OPTIONS: '--require ./own.cjs' },
};

const PYTHON = {
  command: 'python3 server.py',
  store: 'price.py',
  files: {
    'server.py': `import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
import price
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        text = getattr(price, self.path[1:], str)()
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(f"<title>Shop</title><p>Total {text}".encode())
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`,
    'price.py': `API_KEY = 'old'
def load_rate():
    return 10
import builtins
RATE = load_rate()
def total(count=1):
    if count > 5:
        return 20
    # Few cost less.
    return 30 if count > 2 else RATE + 40

def refund():
    return 50

def parse():
    try:
        int('{')
        return 60
    except ValueError:
        return 70
def settings():
    return 'from ' + builtins.own
`,
    'site/sitecustomize.py': "import builtins\nbuiltins.own = 'the user'\n",
  },
  env: { PYTHONPATH: 'site' },
};

async function makeApp(t, { command, files, env }, app = {}) {
  const port = await freePort();
  t.after(() => repo.run(['app', 'stop']));
  const repo = new Repository(t, {
    ...files,
    '.gitignore': '__pycache__\n.web-tester/runs\n',
    '.web-tester/config.json': { baseUrl: `http://127.0.0.1:${port}`, app: { command, env: { ...env, PORT: String(port) }, ...app } },
    '.web-tester/journeys/total.json': { url: '/total' },
    '.web-tester/journeys/refund.json': { url: '/refund' },
  });
  return Object.assign(repo, { url: `http://127.0.0.1:${port}` });
}

async function succeed(repo, ...args) {
  const run = await repo.run(args);
  assert.equal(run.status, 0, run.output);
  return run;
}

const inspect = (repo, path, ...args) => succeed(repo, 'inspect', path, '--quick', ...args);

async function listPicked(repo) {
  const { stdout } = await succeed(repo, 'impact', '--plan-only', '--base', 'HEAD', '--json');
  return JSON.parse(stdout).plan.checks.map((check) => check.name);
}

for (const [language, server] of Object.entries({ Node: NODE, Python: PYTHON })) {
  const { store } = server;

  test(`changed lines of a ${language} server`, async (t) => {
    const repo = await makeApp(t, server);
    const key = repo.edit(store, "'old'", "'kiln-harbour'");
    const [startUp, branch, , refund, afterThrow, caught] = [10, 20, 30, 50, 60, 70].map((number) => repo.edit(store, `${number}`, `${number + 1}`));
    const unchosen = 10;
    await succeed(repo, 'app', 'start');

    await t.test('start-up code ran, and a branch or a part of a line that the flow missed did not', async () => {
      const { result } = await inspect(repo, '/total');
      const { ran, notRun, server } = changedFiles(result)[store];
      assert.deepEqual({ ran, notRun, server }, { ran: [key, startUp], notRun: [branch, unchosen, refund, afterThrow, caught], server: true });
      assert.equal(result.changes.sharedServer, undefined);
    });

    await t.test("neither an earlier run's lines count, nor a line after a call that threw", async () => {
      await fetch(`${repo.url}/refund`);
      const { result } = await inspect(repo, '/parse');
      assert.deepEqual(changedFiles(result)[store].ran, [key, startUp, caught]);
    });

    await t.test("the user's own preload still runs", () => inspect(repo, '/settings', '--expect', 'text=from the user'));

    await t.test('impact picks the journey whose request ran the function', async () => {
      repo.commit();
      await succeed(repo, 'journey', '--all', '--quick', '--concurrency', '1');
      repo.edit(store, '51', '52');
      assert.deepEqual(await listPicked(repo), ['refund']);
    });

    await t.test('no report and no cache holds a key of the server', () => {
      assert.deepEqual(repo.grep('kiln-harbour', repo.path('.web-tester')), []);
    });

    await t.test('a server with no reloader is restarted for an edit', async () => {
      repo.edit(store, '52', '53');
      const longAgo = new Date(Date.now() - 60_000);
      fs.utimesSync(repo.path(store), longAgo, longAgo);
      const { result } = await inspect(repo, '/refund', '--expect', 'text=Total 53');
      assert.deepEqual(changedFiles(result)[store].ran, [refund]);
    });
  });
}

test('runs that overlap say so, and each keeps its own lines', async (t) => {
  // Neither page is answered until both have been asked for.
  const meet = "let waiting; exports.meet = () => (waiting ? waiting() : new Promise((resolve) => (waiting = resolve)));\n";
  const files = { ...NODE.files, 'price.cjs': NODE.files['price.cjs'] + meet };
  const repo = await makeApp(t, { ...NODE, files });
  const line = repo.edit('price.cjs', '50', '51');
  await succeed(repo, 'app', 'start');
  const runs = await Promise.all([1, 2].map(() => inspect(repo, '/refund', '--step', 'goto:/meet')));
  for (const { result } of runs) {
    assert.deepEqual(changedFiles(result)['price.cjs'].ran, [line]);
    assert.equal(result.changes.sharedServer, true);
    assert.match(result.warnings.map((warning) => warning.message).join(), /another run used the server/);
  }
});

test('a module that runs on both sides ran if either ran it', async (t) => {
  const both = `function onServer() {
  return 10;
}
function inBrowser() {
  return 20;
}
function nowhere() {
  return 30;
}
if (typeof window === 'undefined') exports.total = onServer;
else inBrowser();
`;
  const page = "'<title>Shop</title><script src=\"/price.cjs\"></script><p>Total '";
  const server = NODE.files['server.cjs'].replace("'<title>Shop</title><p>Total '", `name === 'price.cjs' ? require('fs').readFileSync(name) : ${page}`);
  const repo = await makeApp(t, { ...NODE, files: { ...NODE.files, 'server.cjs': server, 'price.cjs': both } });
  const [onServer, inBrowser, nowhere] = [10, 20, 30].map((number) => repo.edit('price.cjs', `${number}`, `${number + 1}`));
  const { ran, notRun } = changedFiles((await inspect(repo, '/total')).result)['price.cjs'];
  assert.deepEqual({ ran, notRun }, { ran: [onServer, inBrowser], notRun: [nowhere] });
});

test('with "probe": false server code is not observable, and what impact learned stays', async (t) => {
  const page = "'<title>Shop</title><script src=\"/page.js\"></script><p>Total '";
  const server = NODE.files['server.cjs'].replace("'<title>Shop</title><p>Total '", `name === 'page.js' ? require('fs').readFileSync('page.js') : ${page}`);
  const repo = await makeApp(t, { ...NODE, files: { ...NODE.files, 'server.cjs': server, 'page.js': 'document.title = "Teapots";\n' } });
  await succeed(repo, 'journey', '--all', '--quick', '--concurrency', '1');
  const config = repo.json('.web-tester/config.json');
  repo.commit({ '.web-tester/config.json': { ...config, app: { ...config.app, probe: false } } });
  repo.edit('price.cjs', '50', '51');
  const { result } = await succeed(repo, 'journey', 'refund', '--quick');
  assert.equal(changedFiles(result)['price.cjs'].observable, false);
  assert.deepEqual(await listPicked(repo), ['refund']);
});

test('the app runs on when its probes are broken', async (t) => {
  const breakProbes = 'rm "${PYTHONPATH%%:*}/../root"; python3 -c "print(1)" 2>python.err && exec node server.cjs';
  const repo = await makeApp(t, { ...NODE, command: breakProbes });
  await inspect(repo, '/total', '--expect', 'text=Total 50');
  assert.equal(fs.readFileSync(join(repo.dir, 'python.err'), 'utf8'), '');
});
