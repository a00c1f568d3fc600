// What sweep and map refuse before any browser starts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const SMOKE = '.web-tester/urls-smoke.txt';
const PACKS = '.web-tester/packs.json';

/** The behaviour, the call, the message, and the project's files. */
const REFUSALS = [
  ['no pages', 'sweep', /no pages: give URLs.*presets are: smoke/, { [SMOKE]: '/' }],
  ['an empty preset', 'sweep --preset smoke', /lists that were given are empty/, { [SMOKE]: '# none\n' }],
  ['a mistyped preset', 'sweep --preset smoek', /no preset "smoek".*did you mean smoke\?/, { [SMOKE]: '/' }],
  ['a preset outside the project', 'sweep --preset ../../x', /cannot be the name of a preset/],
  ['a missing list', 'sweep --urls-file none.txt', /none\.txt: No such file/],
  ['a bad line, in a file saved on Windows', 'sweep --preset SMOKE', /urls-smoke\.txt:3: no pack "has-h2"; did you mean has-h1\?/, { [SMOKE]: '\ufeff/ #pack=Static\r\n\r\n/a #pack=has-h2\r\n' }],
  ['a line that is no web address', 'sweep --preset smoke', /urls-smoke\.txt:1: "ftp:\/\/localhost\/" is not a web address/, { [SMOKE]: 'ftp://localhost/' }],
  ['too many URLs', 'sweep --preset smoke', /:50001: .*at most 50,000 URLs/, { [SMOKE]: '/\n'.repeat(50001) }],
  ['an empty URL', 'sweep --url=', /a URL is empty/],
  ['an unknown pack, ahead of the sitemap', 'sweep --sitemap --pack hompage', /no pack "hompage"; did you mean homepage\?/],
  ['a bad expectation, ahead of the sitemap', 'sweep --sitemap --expect txet=a', /did you mean text/],
  ['a bad shard, ahead of the sitemap', 'sweep --sitemap --shard 3/2', /--shard takes I\/N/],
  ['a sitemap that would be taken for a page', 'sweep --sitemap /news.xml', /write --sitemap=\/news\.xml/],
  ['a bad regex', 'sweep --sitemap --filter (', /--filter takes a regular expression.*"\(" is none: missing/],
  ['a filter that leaves nothing', 'sweep /a /b --filter ^/a --exclude a$', /no page is left after --filter/],
  ['a limit of nothing', 'sweep / --limit 0', /--limit takes a whole number from 1/],
  ['--depth without a crawl', 'sweep / --depth 2', /need --crawl/],
  ['an unset secret in a list', 'sweep --preset smoke', /NO_SUCH/, { [SMOKE]: '/?key={{secret.NO_SUCH}}' }],
  ['packs that are no JSON', 'sweep /', /packs\.json:2: /, { [PACKS]: '{\n"a": [,]}' }],
  ['a bad expectation in a pack', 'sweep /', /packs\.json:4: .*did you mean selector/, { [PACKS]: { shop: ['text=a', 'selecter=b'] } }],
  ['a mistyped key in a pack', 'sweep /', /packs\.json:3: .*did you mean "?expectations/, { [PACKS]: { shop: { expectatons: ['text=a'] } } }],
  ['a pack that checks nothing', 'sweep /', /packs\.json:2: .*checks nothing/, { [PACKS]: { shop: [] } }],
  ['two packs of one name', 'sweep /', /two packs named "shop"/, { [PACKS]: { shop: ['text=a'], Shop: ['text=b'] } }],
  ['a depth of nothing', 'map --depth 0', /--depth takes a whole number from 1/],
  ['a sitemap and no sitemap', 'map --sitemap /a.xml --no-sitemap', /not both/],
  ['a start that is no site', 'map about:blank', /only an http\(s\) site/],
  ['a lone marker', 'map', /recipes\.md:2: the markers must be one pair/, { '.web-tester/instructions/recipes.md': 'Mine\n<!-- web-tester:map:start -->\n' }],
];

for (const [name, call, message, files] of REFUSALS) {
  test(`${call.split(' ')[0]} refuses ${name}`, async (t) => {
    // With no browser to be had, anything but an early refusal is status 3.
    const project = new Project(t, files, { WEB_TESTER_BROWSER: '/no/such/browser' });
    const run = await project.run(call.split(' '));
    assert.match(run.stderr, message);
    assert.equal(run.status, 2);
    assert.ok(!project.exists('.web-tester/runs'));
  });
}

test('with no browser, a sweep and a map are the tool\'s failure', async (t) => {
  const project = new Project(t, {}, { WEB_TESTER_BROWSER: '/no/such/browser' });
  for (const call of [['sweep', '/a', '/b', '/c'], ['sweep', '--sitemap'], ['map'], ['map', '--no-sitemap']]) {
    const run = await project.run(call);
    assert.equal(run.status, 3, run.output);
    assert.match(run.stderr, /no\/such\/browser/);
  }
  assert.ok(!project.exists('.web-tester/urls-map.txt'));
});
