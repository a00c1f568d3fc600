// Packages for real-app tests, benchmarks and linters, installed on first use into a cache that
// all checkouts share. Treat the folders as read-only.
import { execFile, spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

// Not in the home folder: root's is closed to the ordinary user that some apps insist on.
const CACHE = process.env.TEST_PACKAGE_CACHE ?? `/var/tmp/web-tester-packages-${process.getuid()}`;

/** Options for a test that calls condaPackages: `test(name, NEEDS_CONDA, …)`. */
export const NEEDS_CONDA = { skip: Boolean(spawnSync('micromamba', ['--version']).error) && 'micromamba is not installed' };

/** Resolves to a folder whose node_modules holds `specs`, such as 'vite@8.4.6'. */
export function npmPackages(...specs) {
  return cached(specs, /^@?[^@]+@\d+\.\d+\.\d+\S*$/, ['npm', 'install', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund']);
}

/** Resolves to a prefix whose bin holds the programs of conda-forge's `specs`, such as 'gitea=1.25.5'. */
export function condaPackages(...specs) {
  return cached(specs, /^[^=]+=\d\S*$/, ['micromamba', 'create', '--yes', '--quiet', '--override-channels', '--channel', 'conda-forge']);
}

/** Resolves to a folder into which Debian's packages `names` are unpacked. Nothing is installed or started. */
export function debianPackages(...names) {
  const script = 'mkdir "$2" && cd "$2" && shift 2 && apt-get download -qq "$@" && for file in *.deb; do dpkg -x "$file" . || exit; done';
  // A release of Debian fixes the versions, and its mirrors drop each one that an update replaces.
  return cached(names, /^[a-z][\w.+-]+$/, ['sh', '-c', script, 'sh']);
}

/**
 * Gives the app in `appFolder` a node_modules of its own, into which it may write caches.
 * Its files are hard links, since bundlers refuse a symbolic link that leaves the app.
 */
export async function addNodeModules(appFolder, ...specs) {
  const source = join(await npmPackages(...specs), 'node_modules');
  fs.mkdirSync(appFolder, { recursive: true });
  const sameDisk = fs.statSync(source).dev === fs.statSync(appFolder).dev;
  await promisify(execFile)('cp', [sameDisk ? '-RPl' : '-RP', source, appFolder]);
}

// Each caller installs into a folder of its own, and the first to finish publishes a link to it.
// So there is no lock to go stale, and no half-made folder is ever seen.
async function cached(specs, exactForm, [program, ...args]) {
  const loose = specs.find((spec) => !exactForm.test(spec));
  if (loose) throw new Error(`name an exact version of ${loose}`);
  fs.mkdirSync(CACHE, { recursive: true });
  if (fs.lstatSync(CACHE).uid !== process.getuid()) throw new Error(`${CACHE} belongs to another user; set TEST_PACKAGE_CACHE`);

  const hash = createHash('sha256').update(specs.slice().sort().join(' ')).digest('hex');
  const link = join(CACHE, hash.slice(0, 16));
  if (fs.existsSync(link)) return fs.realpathSync(link);

  const folder = `${link}-${randomUUID().slice(0, 8)}`;
  try {
    await promisify(execFile)(program, [...args, '--prefix', folder, ...specs], { cwd: CACHE, maxBuffer: Infinity });
    fs.symlinkSync(folder, link);
  } catch (error) {
    fs.rmSync(folder, { recursive: true, force: true });
    if (error.code !== 'EEXIST') throw error;
  }
  return fs.realpathSync(link);
}
