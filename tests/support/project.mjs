// A throwaway project folder and home, in which tests run the real binary.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BothWays } from './both-ways.mjs';

export const REPO = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = process.env.WEB_TESTER_BIN ?? join(REPO, 'build/web-tester');

const FOREIGN = /^(WEB_TESTER_|XDG_|GIT_|BERYL_|NODE_TEST|CI$|NO_COLOR$)|_TIMEOUT_MS$/;
// `claude` and `beryl` are defaults of the program, and no test may reach the real ones.
const PATH = `${join(REPO, 'tests/support/decoys')}:${process.env.PATH}`;

// A command that is still running renames its temporary files.
function readIfThere(path) {
  try {
    return fs.readFileSync(path);
  } catch (error) {
    if (error.code === 'ENOENT') return '';
    throw error;
  }
}

export class Project {
  /** Lives until test `t` ends. `files` maps paths to text, or to objects to write as JSON. */
  constructor(t, files = {}, env = {}) {
    const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'wt-test-')));
    [this.dir, this.home, this.tmp] = ['project', 'home', 'tmp'].map((name) => join(top, name));
    for (const folder of [this.dir, this.home, this.tmp]) fs.mkdirSync(folder);
    const inherited = Object.entries(process.env).filter(([name]) => !FOREIGN.test(name));
    this.env = { ...Object.fromEntries(inherited), PATH, HOME: this.home, TMPDIR: this.tmp, ...env };
    this.test = t;
    this.children = new Set();
    this.write(files);
    if (process.env.BOTH_WAYS) this.bothWays = new BothWays(this, (twinEnv) => new Project(t, {}, twinEnv));
    t.after(() => {
      for (const child of this.children) child.kill('SIGKILL');
      this.bothWays?.end();
      fs.rmSync(top, { recursive: true, force: true, maxRetries: 10 });
    });
  }

  path(name) {
    return resolve(this.dir, name);
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const raw = typeof content === 'string' || Buffer.isBuffer(content);
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), raw ? content : `${JSON.stringify(content, null, 2)}\n`);
    }
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  /** The paths of all files below `folder` that contain `text`. */
  grep(text, folder = this.dir) {
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return this.grep(text, path);
      return entry.isFile() && readIfThere(path).includes(text) ? [path] : [];
    });
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', '-c', 'init.defaultBranch=main'];
    return execFileSync('git', [...identity, ...args], { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Starts the binary. Returns the child, whose `done` resolves as `run` does. */
  start(args, { env, cwd = '.', input = '', bin = BIN } = {}) {
    const child = spawn(bin, args, { cwd: this.path(cwd), env: { ...this.env, ...env } });
    this.children.add(child);
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    child.done = once(child, 'close').then(([code, signal]) => {
      this.children.delete(child);
      if (/Sanitizer|runtime error:|GLib-(CRITICAL|WARNING)/.test(output.stderr)) throw new Error(output.stderr);
      return describeRun(code ?? signal, output);
    });
    return child;
  }

  /** Resolves to { status, stdout, stderr, output, dir, result }; the last two if a report was named. */
  async run(args, options) {
    const replay = await this.bothWays?.begin(args, options);
    const run = await this.start(args, options).done;
    await replay?.();
    return run;
  }
}

function describeRun(status, { stdout, stderr }) {
  const report = stdout.match(/^\/.*\.html$/gm)?.at(-1);
  const dir = report && dirname(report);
  const file = dir && join(dir, 'result.json');
  const result = file && fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
  return { status, stdout, stderr, output: stdout + stderr, dir, result };
}
