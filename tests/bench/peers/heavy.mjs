// What the benchmarks of heavy apps share: a project that bundles real libraries, and the race of
// one journey against itself with coverage off, and against Playwright.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compare, webTester } from '../../support/bench.mjs';
import { PACKAGES, SOURCES, page } from '../../support/components.mjs';
import { Repository } from '../../support/git.mjs';
import { npmPackages } from '../../support/packages.mjs';
import { serve } from '../../support/server.mjs';
import { playwright, projectForPeers } from './index.mjs';

export const COVERAGE_OFF = ['--no-learn', '--no-changes'];

/** Makes the libraries' sources the project's own, in the map and on disk. */
function adoptLibraries(repo, mapText) {
  const map = JSON.parse(mapText);
  map.sources = map.sources.map((name, index) => {
    if (!name.includes('node_modules/')) return name;
    const path = `lib/${name.split('node_modules/').pop()}`;
    repo.write({ [path]: map.sourcesContent[index] });
    return `../${path}`;
  });
  repo.commit();
  return Buffer.from(JSON.stringify(map));
}

/**
 * Resolves to a Repository whose src/ has the named component pages, bundled into one script with
 * a source map and served at `url`. Each call of `rebuild` makes a new edit to one line.
 * `libraries` are bundled whole. With `allOwn`, the libraries count as the project's code too.
 */
export async function startBundledApp(t, names, { libraries = [], minify = false, allOwn = false } = {}) {
  const packages = await npmPackages(...PACKAGES);
  const files = Object.fromEntries(names.map((name) => [`src/${name}`, fs.readFileSync(join(SOURCES, name), 'utf8')]));
  // Only the first page starts, and the others wait in the bundle like routes.
  const routes = [...names.slice(1).map((name) => `./${name}`), ...libraries].map((name) => `() => import('${name}')`);
  files['src/main.js'] = `import './${names[0]}';\nself.routes = [${routes}];\ndocument.title = 'Edit 00';\n`;
  const repo = new Repository(t, files);

  const served = { '/': page('main', names.includes('monaco.js')) };
  const { build } = createRequire(join(packages, 'index.js'))('esbuild');
  const bundle = async (entry, sourcemap) => {
    const { outputFiles } = await build({
      entryPoints: [entry], outdir: repo.path('dist'), nodePaths: [join(packages, 'node_modules')], write: false,
      bundle: true, minify, sourcemap, jsx: 'automatic', loader: { '.ttf': 'dataurl' }, logLevel: 'error',
    });
    for (const { path, contents } of outputFiles) served[path.slice(repo.path('dist').length)] = Buffer.from(contents);
  };
  if (names[0] === 'monaco.js') await bundle(join(SOURCES, 'monaco.worker.js'), false);
  await bundle(repo.path('src/main.js'), true);
  if (allOwn) served['/main.js.map'] = adoptLibraries(repo, served['/main.js.map']);

  // The edit keeps its length, so it can be made in the built files, which is quicker than a build.
  let edits = 0;
  const rebuild = () => {
    const [from, to] = [edits, ++edits].map((count) => `Edit ${count.toString(36).padStart(2, '0')}`);
    repo.edit('src/main.js', from, to);
    for (const name of ['/main.js', '/main.js.map']) served[name].write(to, served[name].lastIndexOf(from));
  };
  rebuild();
  const { origin } = await serve(t, served);
  const megabytes = (name) => (served[name].length / 1e6).toFixed(0);
  return Object.assign(repo, { url: origin, rebuild, size: `${megabytes('/main.js')} MB of script, ${megabytes('/main.js.map')} MB of map` });
}

/** A contender that first calls `prepare`, which is not timed. */
export function after(prepare, contender) {
  return async (round) => {
    await prepare();
    return contender(round);
  };
}

/** A contender that throws unless its output shows that coverage was at work. */
export function saying(pattern, contender) {
  return async (round) => {
    const outcome = await contender(round);
    assert.match(outcome.output, pattern);
    return outcome;
  };
}

/**
 * `journey` is { url, steps }, and `verdict` what a run with coverage must say. `edit` comes before
 * each such run, so that none finds what an earlier one kept. `reset` comes before every run.
 */
export async function raceJourney(t, title, repo, journey, { verdict, edit = () => {}, reset = () => {} }) {
  repo.write({ '.web-tester/journeys/heavy.json': journey });
  const peer = await playwright(projectForPeers(t), ['journey', journey.url, ...journey.steps]);
  await compare(title, {
    'coverage off': after(reset, webTester(repo, ['journey', 'heavy', ...COVERAGE_OFF])),
    'default flags': after(() => Promise.all([reset(), edit()]), saying(verdict, webTester(repo, ['journey', 'heavy']))),
    'playwright-core': after(reset, peer),
  });
}
