import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { assertHas } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

const page = (body) => `<!doctype html><title>Shop</title>${body}`;
const redirect = (location) => (request, response) => response.writeHead(302, { location }).end();
const urlset = (...urls) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;

async function setUp(t, routes, files) {
  const site = await serve(t, routes);
  const project = new Project(t, files, { WEB_TESTER_BASE_URL: site.origin });
  async function sweep(status, args, options) {
    const run = await project.run(['sweep', ...args], options);
    assert.equal(run.status, status, run.output);
    const read = (name) => JSON.parse(fs.readFileSync(join(run.dir, name), 'utf8'));
    return { ...run, read, json: run.dir && read('sweep.json') };
  }
  return { site, project, sweep };
}

test('a sweep takes pages from every source once, and writes the fields that scripts read', async (t) => {
  const { site, project, sweep } = await setUp(t, {
    '/': page('<header>Top</header><main><a href="/a"><img alt="A" width=9 height=9></a></main><footer>End</footer>'),
    '/a': page('<main><h1>A</h1><p data-attr-name="Size" data-attr-selected-value="m">In stock</p></main>'),
  }, {
    '.web-tester/urls-smoke.txt': '\ufeff# top\r\n/a #pack=static\r\n\r\n /  #pack=category # the shop\r\n/a #pack=has-h1 #pack=Stocked\r\n/private\r\n',
    '.web-tester/packs.json': { $comment: 'ours', stocked: { description: 'On sale', expectations: ['text=In stock'] } },
    'more.txt': '/a\n/a?b=1\n/a?b=2',
  });
  const run = await sweep(0, [site.origin, '--preset=smoke', '--urls-file', 'more.txt', '--url', '/', '--pack', 'has-main',
    '--exclude', '^/priv', '--limit', '3', '--concurrency', '99', '--fail-on', '4xx', '--allow', 'http-4xx=favicon', '--junit', 'out/junit.xml', '--markdown', 'out/summary.md']);
  assert.match(run.stdout, /^PASS 3 pages \(.* s\)\n\/.*\/sweep-[\dT-]+\/sweep\.html\n$/);
  assertHas(run.json, {
    sweepId: /^sweep-/, startedAt: /Z$/, baseUrl: site.origin, concurrency: 32, total: 3, passed: 3, failed: 0, packs: ['has-main'],
    entries: [
      { url: site.origin, packs: ['has-main', 'category'] },
      {
        url: '/a', finalUrl: `${site.origin}/a`, status: 200, title: 'Shop', ok: true, triggers: [], expectations: { length: 3 },
        pageErrors: 0, consoleErrors: 0, http4xx: 0, http5xx: 0, screenshot: '002-a.jpg', detailJson: '002-a.json',
      },
      { url: '/a?b=1', expectations: { length: 1 } },
    ],
  });
  assert.ok(run.json.failOn.includes('http-4xx'));
  assertHas(run.read('002-a.json'), {
    url: '/a', packs: ['has-main', 'has-h1', 'stocked'], requestedUrl: `${site.origin}/a`, status: 200, ok: true, triggers: [],
    console: { entries: [] }, network: { entries: [{ status: 200 }] }, pageErrors: [], attrs: [{ name: 'Size', value: 'm' }],
  });
  assert.equal(fs.readdirSync(run.dir).length, 8);
  assert.equal(project.read('out/junit.xml').match(/<testcase/g).length, 3);
  assert.match(project.read('out/summary.md'), /PASS/);
});

test('failures are grouped by cause, and an unreachable page is one', async (t) => {
  const throws = page('<h1>Hi</h1><script src="/app.js"></script>');
  const { sweep } = await setUp(t, {
    '/ok': page('<h1>Hi</h1>'),
    '/one': throws,
    '/two': throws,
    '/app.js': 'throw new Error("no price\\u001b[2J")',
    '/api': page('<h1>Hi</h1><script src="/reply?status=503"></script>'),
    '/account': redirect('/login?next=/account'),
    '/login': page('<h1>Sign in</h1>'),
  });
  const dead = `http://127.0.0.1:${await freePort()}/`;
  const run = await sweep(1, ['/ok', '/one', '/two', '/api', '/gone', '/lost', '/account', dead, '--concurrency', '3']);
  assert.match(run.stdout, /^FAIL 7 of 8 pages failed/);
  assert.match(run.stdout, /no price[^]*?\n {3}in \/one, \/two\n/);
  assert.match(run.stdout, /404[^]*?\n {3}in \/gone, \/lost\n/);
  assert.match(run.stdout, /ended on the sign-in page \/login\n.*\n {3}in \/account\n/);
  assert.ok(!run.stdout.includes('\u001b') && run.stdout.length < 1600, run.stdout);
  assertHas(run.json.entries, [
    { ok: true },
    { ok: false, pageErrors: 1, triggers: ['1 uncaught page error(s)'], screenshot: '002-one.png', rerun: 'web-tester inspect /one' },
    { ok: false },
    { ok: false, status: 200, http5xx: 1 },
    { ok: false, status: 404, http4xx: 1 },
    { ok: false },
    { ok: false, triggers: ['1 wrong page(s)'] },
    { ok: false, status: null },
  ]);
});

test('a pack that does not hold fails its page, --retries tries again, and --fail-fast stops', async (t) => {
  let visits = 0;
  const { sweep } = await setUp(t, {
    '/flaky': (request, response) => response.writeHead(visits++ ? 200 : 500).end(page('<h1>Hi</h1>')),
    '/hidden': page('<h1 hidden>Hi</h1>'),
    '/last': page('<h1>Hi</h1>'),
  });
  const run = await sweep(1, ['/flaky', '/hidden', '/last', '--pack', 'has-h1', '--retries', '1', '--fail-fast', '--concurrency', '1'], { env: { EXPECT_TIMEOUT_MS: '300' } });
  assertHas(run.json.entries, [
    { outcome: 'flaky' },
    { outcome: 'failed', expectations: [{ ok: false }], rerun: 'web-tester inspect /hidden --expect selector=h1' },
    { outcome: 'skipped' },
  ]);
});

test('a sitemap index is followed through gzip and entities, on this host alone', async (t) => {
  const elsewhere = await serve(t, {});
  const { site, sweep } = await setUp(t, {
    '/sitemap.xml': page('<div id=app></div>'),
    '/robots.txt': `User-agent: *\r\nSitemap: ${elsewhere.origin}/index.xml\r\n`,
    '/index.xml': `<sitemapindex>${['/index.xml', '/one.xml.gz', '/two.xml?v=1'].map((path) => `<sitemap><loc>${elsewhere.origin}${path}</loc></sitemap>`).join('')}</sitemapindex>`,
    '/one.xml.gz': (request, response) => response.end(gzipSync(urlset(`${elsewhere.origin}/p?a=1&amp;b=2`, `${elsewhere.origin}/skipped`, `${elsewhere.origin}/prices.pdf`))),
    '/two.xml': urlset(`<![CDATA[${elsewhere.origin}/p?q={{env.HOME}}]]>`, `//127.0.0.1:${elsewhere.port}/p`, `${elsewhere.origin}/p`),
    '/p': page('<h1>P</h1>'),
  });
  const run = await sweep(0, ['--sitemap', '--filter', '^/p', '--header', 'X-Key: opensesame']);
  assert.deepEqual(run.json.entries.map(({ url }) => url), ['/p?a=1&b=2', '/p?q=%7B%7Benv.HOME%7D%7D', '/p']);
  assert.match(run.stdout, /warning: not checked: 1 file of the sitemap/);
  assert.equal(elsewhere.requests.length, 0);
  assert.equal(site.requests.find(({ url }) => url === '/one.xml.gz').headers['x-key'], 'opensesame');
});

test('a sitemap that is missing in part, hangs or is too long ends the sweep with its name', async (t) => {
  const { site, sweep } = await setUp(t, {
    '/index.xml': '<sitemapindex><sitemap><loc>/good.xml</loc></sitemap><sitemap><loc>/gone.xml</loc></sitemap></sitemapindex>',
    '/good.xml': urlset('/'),
    '/long.xml': urlset(...Array.from({ length: 50001 }, (_, index) => `/${index}`)),
  });
  assert.match((await sweep(1, ['--sitemap', `${site.origin}/index.xml`])).stderr, /no sitemap at .*gone\.xml: it answered 404/);
  assert.match((await sweep(1, ['--sitemap=/hang'], { env: { GOTO_TIMEOUT_MS: '500' } })).stderr, /\/hang did not arrive/);
  assert.match((await sweep(2, ['--sitemap=/long.xml'])).stderr, /long\.xml:1: .*limit of 50,000 URLs/);
});

test('shards of a crawl share its pages between them', async (t) => {
  const { sweep } = await setUp(t, { '/': page('<a href=/a>A</a> <a href=/b>B</a> <a href=/logout>Leave</a>'), '/a': page('A'), '/b': page('B') });
  const urls = async (shard) => (await sweep(0, ['--crawl', '--shard', shard])).json.entries.map(({ url }) => url);
  assert.deepEqual([await urls('1/2'), await urls('2/2')], [['/', '/b'], ['/a']]);
});
