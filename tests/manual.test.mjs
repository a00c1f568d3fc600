// Most examples need the reader's own app, so here they are checked as far as no browser is needed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { callsOf, pages } from './support/manual.mjs';
import { Project, REPO } from './support/project.mjs';
import { listCommands } from './support/reference.mjs';
import { serve } from './support/server.mjs';

const links = pages.flatMap(({ name, prose }) =>
  [...prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)]+))?\)/g)]
    .map(([, path, anchor]) => ({ page: name, target: path ? join(dirname(name), path) : name, anchor })));

// As GitHub makes them.
const anchorsOf = (name) => [...pages.find((page) => page.name === name)?.prose.matchAll(/^#+ (.*)/gm) ?? []]
  .map(([, title]) => title.toLowerCase().replace(/[^\p{L}\d _-]/gu, '').replaceAll(' ', '-'));

test('every link leads to a file, and to a heading in it', () => {
  assert.ok(links.length);
  assert.deepEqual(links.filter(({ target, anchor }) => !fs.existsSync(join(REPO, target)) || (anchor && !anchorsOf(target).includes(anchor))), []);
});

test('the README links to every page of the manual', () => {
  const listed = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  assert.deepEqual(pages.map(({ name }) => name).filter((name) => name.startsWith('docs/') && !listed.includes(name)), []);
});

test('every make target that is named exists', () => {
  const targets = fs.readFileSync(join(REPO, 'Makefile'), 'utf8').match(/^\.PHONY: all (.*\\\n)*.*/m)[0].split(/\s+/);
  const named = callsOf('make').filter(({ page }) => /^(README|docs)/.test(page)).flatMap(({ args }) => args).filter((word) => /^[a-z][\w-]*$/.test(word));
  assert.ok(named.includes('setup'));
  assert.deepEqual(named.filter((name) => !targets.includes(name)), []);
});

test('every command and flag that is named exists, in the help\'s own examples too', async (t) => {
  const commands = await listCommands(new Project(t));
  const examples = commands.map(({ name, help }) => ({ page: `help ${name}`, args: help.match(/^Example: web-tester (.*)/m)?.[1].replace(/'.*?'|".*?"/g, 'X').split(' ') ?? [name] }));
  const faults = [...callsOf('web-tester'), ...examples].flatMap(({ page, args }) => {
    // Placeholders such as COMMAND, and Beryl's own commands, cannot be looked up.
    if (!/^[a-z]/.test(args[0] ?? '') || (args[0] === 'remote' && !commands.some(({ name }) => name === `remote ${args[1]}`))) return [];
    const named = commands.filter(({ name }) => name === `${args[0]} ${args[1]}`);
    const meant = named.length ? named : commands.filter(({ name }) => name === args[0] || (name.startsWith(`${args[0]} `) && !/^[a-z]+$/.test(args[1] ?? '')));
    if (!meant.length) return [`${page}: web-tester ${args.slice(0, 2).join(' ')}`];
    const flags = args.map((word) => word.match(/^--[\w-]+/)?.[0]).filter((flag) => flag && flag !== '--help');
    return flags.filter((flag) => !meant.some((command) => command.flags.has(flag))).map((flag) => `${page}: ${args[0]} ${flag}`);
  });
  assert.deepEqual(faults, []);
});

test('every step and expectation of an example parses', async (t) => {
  const { origin } = await serve(t, {});
  const project = new Project(t, {}, { WEB_TESTER_BROWSER: '/no/browser' });
  const flags = callsOf('web-tester').flatMap(({ args }) =>
    args.flatMap((word, index) => (/^--(step|expect)$/.test(word) && /^[a-z][^…]*$/.test(args[index + 1] ?? '') ? [word, args[index + 1]] : [])));
  assert.ok(flags.length);
  // Flags are read in order, so this one is reached only if all before it parse.
  const run = await project.run(['inspect', origin, ...flags, '--expect', 'the-end']);
  assert.match(run.stderr, /unknown expectation "the-end"/);
});

test("the README's example is the tutorial's, which tests/apps/tutorial.test.mjs runs", () => {
  const [readme, tutorial] = ['README.md', 'docs/tutorial.md'].map((name) => fs.readFileSync(join(REPO, name), 'utf8'));
  const [failure] = readme.match(/^FAIL .*\n(?:[ \d].*\n)+/m);
  assert.ok(tutorial.includes(failure), failure);
});
