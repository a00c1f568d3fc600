// Pages with real component libraries, bundled once and kept beside their packages.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { npmPackages } from './packages.mjs';

export const SOURCES = fileURLToPath(new URL('../apps/fixtures/components', import.meta.url));
export const PACKAGES = [
  'esbuild@0.28.2', 'react@19.3.1', 'react-dom@19.3.1', 'radix-ui@1.10.1', 'antd@6.7.5', '@mui/material@9.6.0',
  '@emotion/react@11.14.0', '@emotion/styled@11.14.1', 'ag-grid-community@36.3.0', 'monaco-editor@0.58.0',
];

export const page = (name, styled) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${name}</title>
${styled ? `<link rel="stylesheet" href="${name}.css">` : ''}
<main id="root"></main>
<p id="said" role="status"></p>
<script src="${name}.js"></script>
`;

/**
 * Resolves to a read-only folder for `--serve`, with radix.html, antd.html, mui.html, ag-grid.html
 * and monaco.html. Each page writes what was last done to it into #said, and loads nothing from
 * another host.
 */
export async function componentPages() {
  const packages = await npmPackages(...PACKAGES);
  const sources = fs.readdirSync(SOURCES).sort().map((name) => join(SOURCES, name));
  const hash = createHash('sha256');
  for (const file of [fileURLToPath(import.meta.url), ...sources]) hash.update(fs.readFileSync(file));
  const folder = `${packages}-pages-${hash.digest('hex').slice(0, 12)}`;
  if (fs.existsSync(folder)) return folder;

  const draft = `${folder}-${randomUUID().slice(0, 8)}`;
  try {
    await createRequire(join(packages, 'index.js'))('esbuild').build({
      entryPoints: sources, outdir: draft, nodePaths: [join(packages, 'node_modules')],
      bundle: true, minify: true, jsx: 'automatic', loader: { '.ttf': 'dataurl' }, logLevel: 'error',
    });
    for (const { name } of sources.map(parse).filter(({ name }) => !name.endsWith('.worker'))) {
      fs.writeFileSync(join(draft, `${name}.html`), page(name, fs.existsSync(join(draft, `${name}.css`))));
    }
    fs.renameSync(draft, folder);
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    // Another test may have finished the same bundle first.
    if (!fs.existsSync(folder)) throw error;
  }
  return folder;
}
