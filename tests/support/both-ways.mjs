// With BOTH_WAYS=FILE, each flow that passes in a test is also exported and run under Playwright,
// against the same server. FILE gets a line of JSON for each, whose `outcome` is passed, refused,
// failed, warned (failed after a warning from export) or missed (ended after the test's last command).
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runExported } from './playwright.mjs';
import { serve } from './server.mjs';

const JOURNEYS = '.web-tester/journeys';
const NOT_SHARED = /^(\.web-tester|\.git|node_modules|e2e|(package|tsconfig|jsconfig)\.json)$/;

const keepers = new Set();
const judged = new Set();

/**
 * Lets a spec start from the data that its flow started from, until test `t` ends. `save` resolves
 * to a function that puts the app's data back.
 */
export function keepData(t, save) {
  keepers.add(save);
  t.after(() => keepers.delete(save));
}

async function saveData() {
  const restorers = await Promise.all([...keepers].map((save) => save()));
  return () => Promise.all(restorers.map((restore) => restore()));
}

/** The server of --serve has ended with its command. */
async function serveAgain(t, folder) {
  const find = (path) => [join(folder, path), join(folder, path, 'index.html')].find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  const routes = new Proxy({}, { get: (_, path) => find(path) && ((request, response) => response.end(fs.readFileSync(find(path)))) });
  return (await serve(t, routes)).origin;
}

/** The results below `folder`. The pages of a sweep, a map and the like are no flows that a user wrote. */
function findResults(folder) {
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const has = (pattern) => entries.some(({ name }) => pattern.test(name));
  if (has(/^(sweep|map|health|verify)\.json$/)) return [];
  if (has(/^result\.json$/)) return [join(folder, 'result.json')];
  return entries.filter((entry) => entry.isDirectory() && !/^(node_modules|\.git|\.next|tmp)$/.test(entry.name)).flatMap(({ name }) => findResults(join(folder, name)));
}

const valuesOf = (args, flag) => args.filter((word, index) => args[index - 1] === flag);
const readJson = (path) => (fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, 'utf8')) : undefined);

const storeOf = (home, root) => join(home, '.web-tester/projects', `${basename(root)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`);

/** A spec takes secrets from the environment. */
function readSecrets(home) {
  const stores = join(home, '.web-tester/projects');
  return Object.assign({}, ...(fs.existsSync(stores) ? fs.readdirSync(stores) : []).map((store) => readJson(join(stores, store, 'secrets.json'))));
}

/** The saved journey, or else the flow as it was typed, since a result masks passwords. */
function journeyOf(root, { flow, rerun, viewport, failOn }, args) {
  const [, name] = rerun.match(/^web-tester journey '?([^\s']+)/) ?? [];
  const [, example] = rerun.match(/ --example (\d+)/) ?? [];
  const saved = name && readJson(join(root, JOURNEYS, `${name}.json`));
  const [steps, expectations, allow] = ['--step', '--expect', '--allow'].map((flag) => valuesOf(args, flag));
  const journey = saved
    ? { ...saved, expectations: [...(saved.expectations ?? []), ...expectations], ...(example && { examples: [saved.examples[example - 1]] }) }
    : { ...flow, ...(args[0] === 'inspect' && { url: args[1], steps, expectations }) };
  return { allow, failOn: failOn.join() || 'none', ...journey, viewport: `${viewport.width}x${viewport.height}` };
}

export class BothWays {
  /** `newTwin(env)` makes an empty project. */
  constructor(project, newTwin) {
    Object.assign(this, { project, newTwin });
  }

  /** Resolves to a function to call once the command has ended. */
  async begin(args = [], { env } = {}) {
    const rewind = await saveData();
    return async () => {
      for (const { root, result } of this.takePassed()) {
        // The test goes on from what the flow left, such as its session.
        const resume = await saveData();
        await rewind();
        this.log(result, await this.replay(root, result, args, env));
        await resume();
      }
    };
  }

  end() {
    for (const { result } of this.takePassed()) this.log(result, { outcome: 'missed' });
  }

  takePassed() {
    const paths = findResults(dirname(this.project.dir)).filter((path) => !judged.has(path) && judged.add(path));
    const runs = paths.map((path) => ({ root: path.split('/.web-tester/')[0], result: readJson(path) }));
    return runs.filter(({ result }) => result.ok && (result.name || result.steps.length || result.expectations.length));
  }

  log({ rerun }, outcome) {
    fs.appendFileSync(process.env.BOTH_WAYS, `${JSON.stringify({ ...outcome, test: this.project.test.name, rerun })}\n`);
  }

  async replay(root, result, args, env) {
    const twin = this.newTwin({ ...this.project.env, ...readSecrets(this.project.home), ...env });
    twin.env.HOME = twin.home;
    if (fs.existsSync(storeOf(this.project.home, root))) fs.cpSync(storeOf(this.project.home, root), storeOf(twin.home, twin.dir), { recursive: true, filter: (path) => !fs.statSync(path).isSocket() });
    for (const name of fs.readdirSync(root).filter((each) => !NOT_SHARED.test(each))) fs.symlinkSync(join(root, name), twin.path(name));
    if (fs.existsSync(join(root, JOURNEYS))) fs.cpSync(join(root, JOURNEYS), twin.path(JOURNEYS), { recursive: true });
    const [served] = valuesOf(args, '--serve');
    const baseUrl = served ? await serveAgain(twin.test, this.project.path(served)) : result.baseUrl;
    const journey = journeyOf(root, result, args);
    // As export advises, the flow that saved a login becomes the account "default".
    const accounts = this.login && { default: { login: 'twin-login', probe: { url: '/', expect: 'selector=body' } } };
    twin.write({
      '.web-tester/config.json': { accounts, ...readJson(join(root, '.web-tester/config.json')), baseUrl },
      [`${JOURNEYS}/twin.json`]: journey,
      ...(this.login && { [`${JOURNEYS}/twin-login.json`]: this.login }),
    });
    if (args.includes('--save-session')) this.login = journey;
    // A server that the command started for itself has ended with it.
    const app = (verb) => this.project.start(['app', verb], { cwd: root }).done;
    const isDown = !served && readJson(join(root, '.web-tester/config.json'))?.app?.command && !(await fetch(baseUrl).catch(() => null));
    if (isDown) await app('start');
    return runExported(twin, ['twin']).finally(() => isDown && app('stop')).then(
      ([{ ok, why, warning }]) => (ok ? { outcome: 'passed' } : { outcome: warning ? 'warned' : 'failed', warning, why }),
      ({ message }) => ({ outcome: /cannot be exported/.test(message) ? 'refused' : 'failed', why: message }),
    );
  }
}
