import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { REPO } from './support/project.mjs';

// A folder of src/ includes only itself and earlier rows. Folders in one row do not see each other,
// and neither do the folders inside features/.
const LAYERS = [
  ['base'], ['net', 'media'], ['flow'], ['result'], ['project'], ['keeper'], ['source'], ['server'], ['cdp'], ['inpage'], ['browser'], ['report'], ['run'],
  ['login'], ['suite'], ['features'], ['cmd'], ['cli', 'mcp'],
];

const SRC = join(REPO, 'src');
const sources = fs.readdirSync(SRC, { recursive: true }).filter((path) => /\/.*\.[ch]$/.test(path))
  .map((path) => ({ path, text: fs.readFileSync(join(SRC, path), 'utf8') }));
const layerOf = (path) => LAYERS.findIndex((row) => row.includes(path.split('/')[0]));
const folderOf = (path) => path.match(/^(features\/)?[^/]+/)[0];
const matches = (files, pattern) => files.flatMap(({ path, text }) => [...text.matchAll(pattern)].map((match) => ({ path, match })));

test('every folder of src has a layer', () => {
  assert.deepEqual(sources.map(({ path }) => path).filter((path) => layerOf(path) < 0), []);
});

test('includes point one way', () => {
  const includes = matches(sources, /^#include "(.*)"/gm).map(({ path, match }) => ({ path, header: match[1] }));
  assert.ok(includes.length > sources.length);
  const allowed = ({ path, header }) => folderOf(header) === folderOf(path) || (layerOf(header) >= 0 && layerOf(header) < layerOf(path));
  assert.deepEqual(includes.filter((include) => !allowed(include)), []);
});

// A CDP name is a string such as "Page.navigate". File names such as "README.md" have that shape too.
const CDP_NAME = /"[A-Z][A-Za-z]+\.(?!(?:md|txt|json|html|js|jsx|ts|tsx|toml|lock)")[a-z][A-Za-z0-9]*"/g;
const RAW_CDP = /\b(?:wt_session_\w+|wt_cdp_\w+|wt_mailbox_\w+|WtListener)\b|^#include "(?:cdp\/\w+|browser\/(?:session|internal))\.h"/gm;
const speaksCdp = ({ path }) => ['cdp', 'browser'].includes(folderOf(path));

for (const [what, pattern] of [["CDP's method and event names", CDP_NAME], ['raw CDP calls and listeners', RAW_CDP]]) {
  test(`${what} stay in cdp/ and browser/`, () => {
    assert.ok(matches(sources.filter(speaksCdp), pattern).length > 50);
    const strays = matches(sources.filter((source) => !speaksCdp(source)), pattern);
    assert.deepEqual(strays.map(({ path, match }) => `${path}: ${match[0]}`), []);
  });
}

// A flag that no command offers reads as "not given", so a slip in its name would go unnoticed.
test('every flag that is looked up by name is in a table of flags', () => {
  const tables = matches(sources, /\b(?:WtOption|WtSurrounding) \w+\[\] = \{[^]*?\n\};/g).map(({ match }) => match[0]).join('');
  const lookups = matches(sources, /\b(?:wt_args_(?:has|string|int|list)|wt_run_has_flag)\([^";]*, "([\w-]+)"[,)]/g);
  assert.ok(lookups.length > 50);
  const unknown = lookups.filter(({ match }) => !new RegExp(`\\{\\s*(\\.name = )?"${match[1]}"`).test(tables));
  assert.deepEqual(unknown.map(({ path, match }) => `${path}: ${match[1]}`), []);
});
