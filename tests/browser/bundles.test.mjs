// Large scripts, which are read by other ways than small ones and must be judged the same.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Repository, changedFiles } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const CART = `function total(count) {
  if (count > 5) {
    return 10;
  }
  return 20;
}
try {
  libraryThrows();
  total(30);
} catch {
  document.title = total(1) + 'é';
}`;
const LIBRARY = `function libraryThrows() { throw new Error('no'); } /* ${'x'.repeat(70_000)} */`;

/** A bundle of one line of a library and then the cart, whose comments it leaves out. */
function bundle(cart) {
  const lines = cart.split('\n');
  const skipped = lines.filter((line) => line.startsWith('//')).length;
  const code = lines.slice(skipped);
  const mappings = ['AAAA', `AC${'AC'[skipped]}A`, ...code.slice(1).map(() => 'AACA')].join(';');
  return {
    '/app.js': `${LIBRARY}\n${code.map((line) => line.trim()).join('\n')}\n//# sourceMappingURL=app.js.map`,
    '/app.js.map': { version: 3, sources: ['node_modules/library.js', 'src/cart.js'], sourcesContent: [LIBRARY, cart], mappings },
  };
}

/** `change(routes)` may replace some of the site's routes. */
async function makeApp(t, change = () => {}) {
  const repo = new Repository(t, { 'src/cart.js': CART });
  const [branch, plain, skipped] = [10, 20, 30].map((number) => repo.edit('src/cart.js', `${number}`, `${number + 1}`));
  const routes = { '/': '<p>Cart</p><script src="/app.js"></script>', '/bye': '<p>Bye', ...bundle(repo.read('src/cart.js')) };
  change(routes);
  const site = await serve(t, routes);
  const judge = async (...args) => {
    site.requests.length = 0;
    const run = await repo.run(['inspect', site.origin, '--quick', ...args]);
    assert.equal(run.status, 0, run.output);
    const { ran, notRun } = changedFiles(run.result)['src/cart.js'];
    return { ran, notRun };
  };
  const count = (path) => site.requests.filter((request) => request.url === path).length;
  return { repo, routes, site, judge, count, right: { ran: [plain], notRun: [branch, skipped] } };
}

test("what a bundle's map says is kept between commands, while it holds", async (t) => {
  const { repo, routes, judge, count, right } = await makeApp(t);
  assert.deepEqual(await judge(), right);
  assert.equal(count('/app.js.map'), 1);

  await t.test('the next command does not fetch the map', async () => {
    assert.deepEqual(await judge(), right);
    assert.equal(count('/app.js.map'), 0);
  });

  await t.test('a damaged entry is passed over', async () => {
    const folder = repo.path('.web-tester/cache/bundles');
    for (const name of fs.readdirSync(folder)) fs.truncateSync(`${folder}/${name}`, fs.statSync(`${folder}/${name}`).size - 20);
    assert.deepEqual(await judge(), right);
  });

  await t.test('a comment moves the lines, although the script stays the same', async () => {
    repo.edit('src/cart.js', 'function', '// Prices\nfunction');
    const rebuilt = bundle(repo.read('src/cart.js'));
    assert.equal(rebuilt['/app.js'], routes['/app.js']);
    Object.assign(routes, rebuilt);
    assert.deepEqual(await judge(), { ran: right.ran.map((line) => line + 1), notRun: right.notRun.map((line) => line + 1) });
  });
});

test('a bundle behind a login is judged, also after its page has gone', async (t) => {
  const { judge, right } = await makeApp(t, (routes) => {
    const page = routes['/'];
    routes['/'] = (request, response) => response.setHeader('set-cookie', 'user=ada').end(page);
    for (const path of ['/app.js', '/app.js.map']) {
      const body = typeof routes[path] === 'string' ? routes[path] : JSON.stringify(routes[path]);
      routes[path] = (request, response) => response.end(request.headers.cookie ? body : '<p>Please sign in');
    }
  });
  assert.deepEqual(await judge('--step', 'goto:/bye'), right);
});

test('the text that the page ran counts, and not what the server gives later', async (t) => {
  const { judge, count, right } = await makeApp(t, (routes) => {
    const text = routes['/app.js'];
    let requests = 0;
    routes['/app.js'] = (request, response) => response.end('\n'.repeat(requests++) + text);
  });
  assert.deepEqual(await judge(), right);
  assert.equal(count('/'), 1);
});

for (const [size, shrink] of [['large', (text) => text], ['small', (text) => text.replace(/x{100,}/, '')]]) {
  test(`a build that ends just after the page got a ${size} script does not vouch for it`, async (t) => {
    const { judge, right } = await makeApp(t, (routes) => {
      const texts = [shrink(bundle(CART)['/app.js'])];
      const rebuilt = shrink(routes['/app.js']);
      routes['/app.js'] = (request, response) => response.end(texts.pop() ?? rebuilt);
    });
    assert.deepEqual(await judge('--expect', "js=document.title.startsWith('21')"), right);
  });
}

test('a map is kept although a copy in it is unlike its file, until that file counts as changed', async (t) => {
  const { repo, site, judge, count, right } = await makeApp(t, (routes) => {
    routes['/app.js.map'].sources.push('src/tax.js');
    routes['/app.js.map'].sourcesContent.push('export const tax = 7;\n');
  });
  const cart = repo.read('src/cart.js');
  for (const tax of [7, 8]) {
    repo.write({ 'src/cart.js': CART, 'src/tax.js': `export const tax = ${tax};\n` });
    repo.commit();
  }
  repo.write({ 'src/cart.js': cart });
  await judge();
  assert.deepEqual(await judge(), right);
  assert.equal(count('/app.js.map'), 0);

  const run = await repo.run(['inspect', site.origin, '--quick', '--changes', 'HEAD~1']);
  assert.equal(run.status, 1, run.output);
  assert.match(run.output, /older copy of src\/tax\.js/);
});

test("a script is not fetched again if its name or its map shows that it is not the project's", async (t) => {
  const { judge, count, right } = await makeApp(t, (routes) => {
    routes['/'] += '<script src="/bare.js"></script><script src="/mapped.js"></script>';
    routes['/bare.js'] = LIBRARY;
    routes['/mapped.js'] = `${LIBRARY}\n//# sourceMappingURL=mapped.js.map`;
    routes['/mapped.js.map'] = { version: 3, sources: ['lib/other.js'], mappings: 'AAAA' };
  });
  assert.deepEqual(await judge(), right);
  assert.deepEqual(['/bare.js', '/mapped.js'].map(count), [1, 1]);
});

test('the pages of a sweep read a map once between them', async (t) => {
  const { repo, site, count, right } = await makeApp(t);
  const run = await repo.run(['sweep', ...[1, 2, 3].map((page) => `${site.origin}/?${page}`), '--concurrency', '3', '--json']);
  assert.deepEqual(changedFiles(JSON.parse(run.stdout))['src/cart.js'].ran, right.ran);
  assert.equal(count('/app.js.map'), 1);
});

test('a huge file with no map is learned as one piece, and judged by line once it changes', async (t) => {
  const repo = new Repository(t, {
    'site/index.html': '<p>Cart</p><script src="huge.js"></script>',
    'site/huge.js': `function unused() {\n  return 10;\n}\ndocument.title = 20;\n/* ${'x'.repeat(1 << 20)} */\n`,
    '.web-tester/journeys/cart.json': { url: '/' },
  });
  assert.equal((await repo.run(['journey', 'cart', '--serve', 'site'])).status, 0);
  const [unused, used] = [10, 20].map((number) => repo.edit('site/huge.js', `${number}`, `${number + 1}`));
  const suite = JSON.parse((await repo.run(['impact', '--base', 'HEAD', '--serve', 'site', '--json'])).stdout);
  assert.deepEqual(suite.plan.checks, [{ kind: 'journey', name: 'cart', reasons: ['uses site/huge.js'] }]);
  const { ran, notRun } = changedFiles(suite)['site/huge.js'];
  assert.deepEqual({ ran, notRun }, { ran: [used], notRun: [unused] });
});
