// Four apps in which `verify` has to find its own way, and faults to plant in their functions.
// Two of them are other people's: SvelteKit's demo, from the sv package, and Django's admin.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { STACKS } from './full-stack.mjs';
import { Repository } from './git.mjs';
import { addNodeModules, npmPackages } from './packages.mjs';
import { REPO } from './project.mjs';
import { freePort } from './server.mjs';

const PYTHON = '/usr/bin/python3';
const copyFixture = (repo, name) => fs.cpSync(join(REPO, 'tests/apps/fixtures', name), repo.dir, { recursive: true });
const python = (repo, ...args) => execFileSync(PYTHON, args, { cwd: repo.dir, encoding: 'utf8' });

const LOGGING_SVELTEKIT = `import { sveltekit } from '@sveltejs/kit/vite';
const log = (request, response, next) => (request.method !== 'GET' && console.log(request.method, request.url), next());
export default { plugins: [{ name: 'log', configureServer: (server) => void server.middlewares.use(log) }, sveltekit()] };
`;

/** `sources` matches the files from which functions are drawn. */
export const APPS = {
  next: {
    ...STACKS.next,
    sources: /^(app|components|lib)\//,
    reset: 'rm -f data.json',
    fill(repo) {
      copyFixture(repo, 'club-next');
      // With these it has 20 pages. They hold no logic, and are written without a function to draw.
      for (const name of ['about', 'history', 'rules', 'contact', 'privacy', 'terms', 'tides', 'moorings']) repo.write({ [`app/${name}/page.js`]: "export { default } from '../../plain';\n" });
      repo.write({ 'plain.jsx': 'export default function Plain() {\n  return <p>Ask at the office.</p>;\n}\n' });
    },
  },
  sveltekit: {
    command: STACKS.sveltekit.command,
    packages: ['@sveltejs/kit@2.63.0', '@sveltejs/vite-plugin-svelte@7.4.0', 'svelte@5.63.1', 'vite@8.4.6', '@fontsource/fira-mono@5.2.7', '@neoconfetti/svelte@2.2.2'],
    sources: /^src\/routes\//,
    async fill(repo) {
      const demo = join(await npmPackages('sv@0.17.1'), 'node_modules/sv/dist/templates/demo');
      for (const folder of ['src', 'static']) fs.cpSync(join(demo, 'assets', folder), repo.path(folder), { recursive: true });
      for (const { name, contents } of JSON.parse(fs.readFileSync(join(demo, 'files.types=none.json')))) repo.write({ [name]: contents });
      repo.write({ 'vite.config.js': LOGGING_SVELTEKIT });
    },
  },
  'vite-react': {
    command: STACKS.sveltekit.command,
    packages: ['vite@8.4.6', '@vitejs/plugin-react@6.4.0', 'react@19.3.1', 'react-dom@19.3.1', 'react-router@7.9.4'],
    sources: /^src\//,
    fill: (repo) => copyFixture(repo, 'shop-react'),
  },
  django: {
    command: STACKS.django.command,
    // All of the admin's Python but what runs in its own tests and in system checks.
    sources: /^contrib\/admin\/(?!tests|checks|migrations).*\.py$/,
    reset: 'cp seed.sqlite3 db.sqlite3',
    config: { accounts: { default: { login: 'login', probe: { url: '/password_change/', expect: 'selector=#id_old_password' } } } },
    fill(repo) {
      copyFixture(repo, 'library-django');
      const admin = python(repo, '-c', 'import django.contrib; print(django.contrib.__path__[0] + "/admin", end="")');
      fs.cpSync(admin, repo.path('contrib/admin'), { recursive: true, dereference: true, filter: (path) => !/\/(locale|__pycache__)$/.test(path) });
      python(repo, 'manage.py', 'migrate', '--run-syncdb');
      python(repo, 'manage.py', 'shell', '-c', 'import books.seed');
      fs.copyFileSync(repo.path('db.sqlite3'), repo.path('seed.sqlite3'));
      // As a draft, this journey signs in and is never picked as a check.
      repo.write({ '.web-tester/journeys/login.json': { url: '/login/', groups: ['draft'], steps: ['fill:#id_username=ada', 'fill:#id_password=teatime123', 'click:[type=submit]'] } });
    },
  },
};

/** Resolves to a Repository whose app is running. */
export async function startApp(t, name) {
  const { command, packages, reset, config, fill } = APPS[name];
  const port = await freePort();
  t.after(() => repo.run(['app', 'stop']));
  const repo = new Repository(t, {
    '.gitignore': 'node_modules\n.next\n.svelte-kit\n__pycache__\nAGENTS.md\nCLAUDE.md\n.web-tester/runs\ndata.json\n*.sqlite3*\n',
    '.web-tester/config.json': { baseUrl: `http://127.0.0.1:${port}`, app: { command, reset, env: { PORT: String(port) }, timeoutMs: 180_000 }, ...config },
    ...(packages && { 'package.json': { type: 'module' } }),
  }, { NEXT_TELEMETRY_DISABLED: '1' });
  await fill(repo);
  if (packages) await addNodeModules(repo.dir, ...packages);
  repo.commit();
  const started = await repo.run(['app', 'start']);
  assert.equal(started.status, 0, started.output);
  repo.commit();
  return repo;
}

/** Has the server compile its pages, as it has for someone who is at work on the app. */
export async function warmUp(repo) {
  const { baseUrl } = repo.json('.web-tester/config.json');
  const routes = repo.git('ls-files').match(/(?<=^app|^src\/routes)\/.*(?=\/\+?page\.)/gm) ?? [];
  for (const route of new Set(routes)) await (await fetch(baseUrl + route.replace(/\[.*?\]/g, '1'))).text();
  await repo.run(['inspect', '/', '--quick']);
}

const LIST_PYTHON = `
import ast, json, sys
found = []
for node in ast.walk(ast.parse(open(sys.argv[1]).read())):
    if isinstance(node, ast.FunctionDef):
        body = node.body[1:] if ast.get_docstring(node) and len(node.body) > 1 else node.body
        line = min([body[0].lineno] + [each.lineno for each in getattr(body[0], "decorator_list", [])])
        found.append({"name": node.name, "line": line, "indent": body[0].col_offset})
print(json.dumps(found))
`;

function listPython(repo, file) {
  const lines = repo.read(file).split('\n');
  return JSON.parse(python(repo, '-c', LIST_PYTHON, file)).map(({ name, line, indent }) => {
    const insert = (statement) => lines.toSpliced(line - 1, 0, ' '.repeat(indent) + statement).join('\n');
    return { file, name, line, broken: insert('raise RuntimeError("planted")'), harmless: insert('len("harmless")') };
  });
}

function* functionsIn(node) {
  if (!node || typeof node !== 'object') return;
  if (/Function(Declaration|Expression)$|^(Class|Object)Method$/.test(node.type ?? '')) yield node;
  for (const [key, child] of Object.entries(node)) if (key !== 'parent' && key !== 'metadata') yield* functionsIn(child);
}

async function listScript(repo, file) {
  const text = repo.read(file);
  const require = createRequire(join(file.endsWith('.svelte') ? repo.dir : await npmPackages('@babel/parser@7.28.4'), 'any.js'));
  const { default: parser } = await import(pathToFileURL(require.resolve(file.endsWith('.svelte') ? 'svelte/compiler' : '@babel/parser')));
  const tree = parser.parse(text, { modern: true, sourceType: 'module', plugins: ['jsx'] });
  return [...functionsIn(tree)].map(({ id, key, body }) => {
    const line = text.slice(0, body.start).split('\n').length;
    const isBlock = body.type === 'BlockStatement';
    const [before, after] = [text.slice(0, body.start + Number(isBlock)), text.slice(body.start + Number(isBlock))];
    // A function that is one expression has no room for a statement, but for a call that throws.
    const put = (statement, expression) => (isBlock ? `${before}\n${statement};${after}` : `${before}(${expression}, ${text.slice(body.start, body.end)})${text.slice(body.end)}`);
    return {
      file, name: id?.name ?? key?.name ?? '(unnamed)', line: line + Number(isBlock),
      broken: put("throw new Error('planted')", 'globalThis.planted.fault()'), harmless: put("String('harmless')", "String('harmless')"),
    };
  });
}

/** Every function of the app as { file, name, line, broken, harmless }, the last two being the file's text with an edit on that line. */
export async function listPlants(repo, name) {
  const files = repo.git('ls-files').split('\n').filter((file) => APPS[name].sources.test(file) && /\.(jsx?|svelte|py)$/.test(file));
  return (await Promise.all(files.map((file) => (file.endsWith('.py') ? listPython(repo, file) : listScript(repo, file))))).flat();
}

/** The first `count` in an order that only the seed decides. */
export function draw(plants, seed, count) {
  const rank = (plant) => createHash('sha256').update(`${seed} ${plant.file} ${plant.broken}`).digest('hex');
  return plants.toSorted((one, other) => rank(one).localeCompare(rank(other))).slice(0, count);
}

/** Runs `verify` with one file's text replaced, and puts it back. Adds the JSON as `result`. */
export async function verifyEdit(repo, file, text, args) {
  const original = repo.read(file);
  repo.write({ [file]: text });
  const run = await repo.run(['verify', ...args]);
  repo.write({ [file]: original });
  return { ...run, result: run.dir && repo.json(`${run.dir}/verify.json`) };
}

/** Whether a failure points at the plant's line. */
export function namesLine({ status, result }, { file, line }) {
  return status === 1 && result.problems.some(({ source, details }) => (source?.file === file && source.line === line) || details.some((text) => [',', ' in '].some((next) => text.includes(`${file}:${line}${next}`))));
}

/** The writes in the server's log so far, but for signing in. */
export async function loggedWrites(repo) {
  const { stdout } = await repo.run(['app', 'logs', '--lines', '100000']);
  return stdout.match(/\b(POST|PUT|PATCH|DELETE) \/(?!login\/)\S*/g) ?? [];
}
