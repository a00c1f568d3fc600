import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { REPO } from './support/project.mjs';

// A folder of src/ includes only itself and earlier rows. Folders in one row do not see each other.
const LAYERS = [
  ['base'], ['net'], ['media'], ['model'], ['project'], ['source'], ['cdp'], ['inpage'], ['browser'], ['run'], ['report'], ['trace'], ['suite'],
  ['sweep', 'map', 'impact', 'health', 'remote', 'mail', 'assist', 'init', 'compare'],
  ['cmd'],
  ['cli', 'mcp'],
];

const SRC = join(REPO, 'src');
const layerOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));
const folders = fs.readdirSync(SRC, { withFileTypes: true }).filter((entry) => entry.isDirectory()).map(({ name }) => name);

test('every folder of src has a layer', () => {
  assert.deepEqual(folders.filter((folder) => layerOf(folder) < 0), []);
});

test('includes point one way', () => {
  const includes = folders.flatMap((folder) =>
    fs.readdirSync(join(SRC, folder), { recursive: true }).filter((name) => /\.[ch]$/.test(name)).flatMap((name) =>
      [...fs.readFileSync(join(SRC, folder, name), 'utf8').matchAll(/^#include "(([^/"]*).*)"/gm)]
        .map(([, header, target]) => ({ folder, target, text: `src/${folder}/${name} includes ${header}` }))));
  assert.ok(includes.length > folders.length);
  const allowed = ({ folder, target }) => target === folder || (layerOf(target) >= 0 && layerOf(target) < layerOf(folder));
  assert.deepEqual(includes.filter((include) => !allowed(include)).map(({ text }) => text), []);
});
