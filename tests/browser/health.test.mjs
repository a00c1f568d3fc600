// The health command around its checks: keys, gates, reports, budgets, the site's files, the step.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertHas, cases } from '../support/cases.mjs';
import { healthSite, page, steady } from '../support/health.mjs';
import { Project } from '../support/project.mjs';

const PHONE = ['--viewport', 'phone'];
const WIDE = '<div class=banner style="width:800px">Free delivery</div>';
const nameless = (count) => `<ul class=cart>${'<li><button class=remove style="height:30px"></button>'.repeat(count)}</ul>`;
const byCheck = (json) => Object.fromEntries(json.findings.map((finding) => [finding.check, finding]));

test('one cause is one finding across five sizes, with grades, outlines and a summary', async (t) => {
  const { health, project } = await healthSite(t, {
    '/': page(`${WIDE}${nameless(3)}<div style="height:2500px"></div><p class=note style="color:#aaa">\`\`\` &lt;img src=x onerror=alert(1)> \x1b[31m</p>`),
  });
  const { json, stdout, dir } = await health(1, '--markdown', 'out/health.md');
  assert.deepEqual(json.viewports.map(({ name, width, height }) => `${name} ${width}x${height}`),
    ['phone 390x844', 'tablet_portrait 768x1024', 'tablet_landscape 1024x768', 'desktop 1440x900', 'desktop_wide 1920x1080']);
  assert.deepEqual(steady(json.findings).map(({ check }) => check), ['overflow', 'missing-name', 'contrast']);
  const { overflow, contrast, 'missing-name': unnamed } = byCheck(json);
  assertHas(overflow, { key: /^overflow-[0-9a-f]{8}$/, category: 'layout', severity: 'high', url: '/', selector: /banner/, measured: /800 px wide on a screen of 390/, recommendation: /max-width/ });
  assert.deepEqual(overflow.viewports, ['phone', 'tablet_portrait']);
  assertHas(unnamed, { count: 3, viewports: { length: 5 } });
  assertHas(json.grades, { overall: 'D', layout: 'C', accessibility: 'D', content: 'A', viewports: { phone: { layout: 'C' }, desktop: { layout: 'A' } } });

  const [first, second] = json.pages[0].views[3].screens;
  assert.deepEqual(first.outlines.map(({ key }) => key), Array(3).fill(unnamed.key));
  assert.deepEqual(second.outlines.map(({ key }) => key), [contrast.key], 'a finding further down gets a screen of its own');

  assert.match(stdout, /^FAIL health of 1 page at 5 sizes: grade D, 2 high, \d medium/);
  assert.match(stdout, new RegExp(`1\\. ${overflow.key} \\(high\\).*\n.*in / at phone, tablet_portrait`));
  assert.ok(!stdout.includes('\x1b'));
  assert.match(project.read('out/health.md'), /^## ❌ web-tester: FAIL health[^]*overflow-[^]*````text\ncontrast-[^]*\| phone \| C \| D \|/);

  fs.copyFileSync(`${dir}/health.html`, project.path('alone.html'));
  const shown = await project.run(['inspect', 'alone.html', '--quick', '--step', 'expect:text=<img src=x onerror=alert(1)>', '--expect', 'count=.sizes figure=5',
    '--expect', 'js=document.querySelector(".sizes img").naturalWidth === 390', '--step', 'click:.close-up >> nth=0', '--expect', 'selector=dialog .outline']);
  assert.equal(shown.status, 0, shown.output);
});

test('a key survives other edits, and intended and --new-only excuse just their findings', async (t) => {
  const { health, routes, project } = await healthSite(t, { '/': page(nameless(1)), '/clean': page('<p>Hello</p>') });
  const first = await health(1, ...PHONE, '--new-only');
  assert.match(first.stdout, /no run has passed yet/);
  const { key } = first.json.findings[0];

  routes['/'] = page(`<h1>Cart</h1><section><div>${nameless(2)}</div></section>`);
  assert.equal((await project.run(['health', 'intended', key, '--reason', 'A test'])).status, 0);
  assertHas(project.json('.web-tester/health-intended.json'), { intended: [{ key, url: '/', reason: 'A test' }] });
  assertHas((await health(0, ...PHONE)).json, { findings: [{ key, intended: true }], grades: { accessibility: 'A' } });

  assert.equal((await project.run(['health', 'intended', key, '--clear'])).status, 0);
  assertHas((await health(0, ...PHONE, '--fail-on', 'never')).json.findings[0], { key, intended: undefined, new: true });
  const clean = await health(0, '/clean', ...PHONE);
  if (!clean.json.warnings.length) assert.match(clean.stdout, /^PASS health of 1 page at 1 size: grade A \([\d.]+ s\)\n\/\S+health\.html\n$/);

  routes['/'] += WIDE;
  const gated = await health(1, ...PHONE, '--new-only');
  assert.deepEqual(gated.json.problems.map(({ kind }) => kind), ['overflow'], 'a pass of another page keeps what was known of this one');
});

test('--fail-on medium fails, and the output stays short however many findings there are', async (t) => {
  const faint = Array.from({ length: 60 }, (_, n) => `<p style="color:rgb(170,170,${130 + n})">${'Long words. '.repeat(30)}</p>`).join('');
  const { health } = await healthSite(t, { '/': page(faint) });
  const { stdout, json } = await health(1, '--viewport', '500x700', '--fail-on', 'medium');
  assert.equal(steady(json.findings).length, 60);
  assert.ok(Buffer.byteLength(stdout) <= 1600, stdout);
  assert.match(stdout, /and \d+ more/);
});

test('a page that could not be checked fails every gate and has no grade', async (t) => {
  const { health } = await healthSite(t, {
    '/private': (_, response) => response.writeHead(302, { location: '/login' }).end(),
    '/login': page('<label>Password <input type=password></label>'),
    '/unbuilt': page(`${WIDE}<script type=module src=/@vite/client></script><vite-error-overlay id=overlay></vite-error-overlay>
      <script>overlay.attachShadow({ mode: 'open' }).innerHTML = '<p class=message-body>Unexpected token</p>'</script>`),
    '/@vite/client': (_, response) => response.setHeader('content-type', 'text/javascript').end(),
  });
  const missing = await health(1, '/nowhere', '/unbuilt', ...PHONE, '--fail-on', 'never');
  assert.match(missing.stdout, /no grade[^]*\/nowhere was not checked: .*404[^]*\/unbuilt was not checked: .*Unexpected token/);
  assert.deepEqual(missing.json.findings.map(({ check }) => check), ['page-error', 'page-error']);
  assertHas(missing.json, { grades: { overall: null, layout: null }, unchecked: [{ check: 'all', urls: ['/nowhere'] }] });
  assert.match((await health(1, '/private', ...PHONE)).stdout, /\/private was not checked: it led to a sign-in page/);
});

test('budgets of the config fail, but on a dev server they are indicative', async (t) => {
  // Only time on a core counts as sure, so the loop needs several times the 50 ms of a long task, even on a fast one.
  const heavy = `<p>Hello</p><script src=/big.js></script><script>for (let n = 0; n < 1e9; n++);</script>`;
  const { health } = await healthSite(t, {
    '/': page(heavy),
    '/dev': page(`${heavy}<script type=module src=/@vite/client></script>`),
    '/@vite/client': (_, response) => response.setHeader('content-type', 'text/javascript').end(),
    '/big.js': `//${'x'.repeat(50000)}`,
  }, { '.web-tester/config.json': { health: { budgets: { bytes: 20000, blockingMs: 1, lcpMs: 1 } } } });
  const { json } = await health(1, '/', '/dev', ...PHONE);
  const of = (url) => json.findings.filter((finding) => finding.url === url).map(({ check, severity, indicative }) => `${check} ${severity} ${indicative}`);
  assert.deepEqual(of('/').filter((line) => !line.startsWith('lcp')), ['blocking-time high false', 'bytes high false']);
  assert.ok(of('/').some((line) => line.startsWith('lcp')), 'its severity depends on how busy the machine is');
  assert.deepEqual(of('/dev'), ['lcp low true', 'blocking-time low true', 'bytes low true']);
  const { bytes } = json.pages[0].views[0].metrics;
  assert.ok(bytes > 50000 && bytes < 53000, `${bytes} bytes`);
});

test('robots.txt, the sitemap and X-Robots-Tag; a crawl finds the pages and a shared fault is one', async (t) => {
  const header = '<header><button class=burger style="height:30px"></button></header><p>See <a href=/about>us</a></p>';
  const { health, routes } = await healthSite(t, {
    '/': (_, response) => response.setHeader('X-Robots-Tag', 'noindex').end(page(header)),
    '/about': page(header),
    '/robots.txt': '\ufeffUSER-AGENT: *\r\nUser-agent: other\r\n\r\n Disallow : / # staging\r\nSitemap: /map.xml\r\n',
    '/map.xml': '<urlset><url><loc>/a</url>',
  });
  const { json } = await health(1, '--crawl', ...PHONE);
  assertHas(byCheck(json), {
    'missing-name': { urls: ['/', '/about'] },
    noindex: { severity: 'medium', urls: { length: 1 }, measured: /X-Robots-Tag/ },
    'robots-txt': { severity: 'medium', measured: /shuts all crawlers out/ },
    sitemap: { severity: 'medium', url: '/map.xml' },
  });

  Object.assign(routes, { '/robots.txt': 'User-agent: badbot\nDisallow: /\nUser-agent: *\nDisallow: /cart', '/sitemap.xml': page('The app') });
  assertHas(byCheck((await health(1, '/about', ...PHONE)).json), { 'robots-txt': undefined, sitemap: { severity: 'low', measured: /is missing/ } });
});

test('--account signs in for pages and links, and the secret stays out of the files', async (t) => {
  const secret = `tea-${'0123456789'.repeat(6)}`;
  const guarded = (body) => (request, response) => (request.headers.cookie ? response.end(page(body)) : response.writeHead(404).end());
  const { health, project } = await healthSite(t, {
    '/login': page(`<input type=password><button onclick="document.cookie = 'in=1'">Enter</button>`),
    '/account': guarded(`<p style="color:#bbb;overflow-wrap:anywhere">Key ${secret}</p><p>See <a href=/orders>orders</a></p>`),
    '/orders': guarded('<p>Orders</p>'),
  }, {
    '.env': `PASSWORD=${secret}`,
    '.web-tester/config.json': { accounts: { buyer: { login: 'login', probe: { url: '/orders', expect: 'text=Orders' } } } },
    '.web-tester/journeys/login.json': { url: '/login', steps: ['fill:input={{secret.PASSWORD}}', 'click:button'] },
  });
  const { json, dir } = await health(0, '/account', ...PHONE, '--account', 'buyer');
  assert.deepEqual(steady(json.findings).map(({ measured }) => measured.split(' is ')[0]), ['"Key •••"']);
  assert.deepEqual(project.grep('tea-0123', dir), []);
});

test('findings name the CSS rule that overflows and the line that throws', async (t) => {
  const project = new Project(t, {
    'site/index.html': page('<div class=banner>Sale</div><script src=app.js></script>', '<link rel=stylesheet href=app.css>'),
    'site/app.css': 'p { margin: 0 }\n.banner {\n  width: 800px;\n}\n',
    'site/app.js': 'const cart = null;\ncart.total;\n',
  });
  project.git('init');
  const run = await project.run(['health', '--serve', 'site', ...PHONE]);
  assert.equal(run.status, 1, run.output);
  assertHas(byCheck(project.json(`${run.dir}/health.json`)), { overflow: { source: { file: 'site/app.css' } }, 'page-error': { source: { file: 'site/app.js', line: 2 } } });
  assert.match(run.stdout, /site\/app\.js:2[^]*site\/app\.css:\d/);
});

test('Ctrl-C keeps what was checked, and is no passing run', async (t) => {
  const { project, routes } = await healthSite(t, { '/': page('<p>Hello</p>') });
  const reached = new Promise((resolve) => (routes['/slow'] = resolve));
  const child = project.start(['health', '/', '/slow', ...PHONE, '--concurrency', '1']);
  await reached;
  child.kill('SIGINT');
  const run = await child.done;
  assert.equal(run.status, 130, run.output);
  assertHas(project.json(`${run.dir}/health.json`), { ok: false, interrupted: true, pages: [{ views: [{ checked: true }] }, { views: [{ checked: false }] }] });
  assert.ok(!project.exists('.web-tester/cache/health-baseline.json'));
});

test('an impact rule runs health', async (t) => {
  const { project } = await healthSite(t, { '/': page(WIDE) }, {
    'app.css': '',
    '.web-tester/impact-rules.json': { rules: [{ name: 'Styles', when_changed_any: ['*.css'], health: { urls: ['/'], viewports: ['phone'] } }] },
  });
  project.git('init');
  project.git('add', '.');
  project.git('commit', '-m', 'Start');
  project.write({ 'app.css': '.banner { width: 800px }' });
  const run = await project.run(['impact', '--base', 'HEAD', '--strict']);
  assert.equal(run.status, 1, run.output);
  const marked = await project.run(['health', 'intended', run.stdout.match(/overflow-[0-9a-f]{8}/)[0]]);
  assert.equal(marked.status, 0, marked.output);
});

const MENU = page(`<button id=open onclick="menu.hidden = false">Menu</button>
  <div id=menu role=menu hidden style="position:absolute;background:#fff;width:200px"><button role=menuitem style="height:30px"></button><p style="color:#aaa">Sign out</p></div>
  <p><button>Under the menu</button></p><div style="height:3000px"></div><button>End</button><script>onscroll = () => (menu.hidden = true)</script>`);

cases([
  {
    name: 'the step checks the page as it is, and leaves it so',
    routes: { '/': MENU },
    steps: ['health:medium', 'click:#open', 'health:never', 'expect:text=Sign out', 'health'],
    status: 1,
    output: [/step 5 health found 1 fault\n\s+missing-name-\w+ \(high\): the menuitem/, /warning: .*contrast-\w+ \(medium\)/],
    result: { steps: [{ ok: true, health: { findings: [] } }, {}, { ok: true, health: { findings: { length: 2 } } }, { ok: true }, { ok: false }] },
    async check({ result }, { project }) {
      const marked = await project.run(['health', 'intended', result.steps[4].health.findings[0].key]);
      assert.equal(marked.status, 0, marked.output);
    },
  },
  {
    name: 'an axe-core that cannot run is reported, and the built-in checks take its place',
    routes: { '/': page(nameless(1)) },
    files: { 'node_modules/axe-core/axe.min.js': 'globalThis.axe = { run() { throw new Error("too old") } }' },
    steps: ['health:never'],
    result: { steps: [{ health: { findings: [{ check: 'missing-name' }], unchecked: [{ check: 'axe-core', reason: /too old/ }] } }] },
  },
]);
