// Checks the JavaScript files that it is given: ESLint on all, and types on those that ship.
import { createRequire } from 'node:module';
import fs from 'node:fs';
import { relative } from 'node:path';
import { npmPackages } from '../tests/support/packages.mjs';

const files = process.argv.slice(2).map((file) => relative('.', file));
if (files.length === 0) process.exit(0);

const packages = await npmPackages('eslint@9.39.1', '@eslint/js@9.39.1', 'globals@16.5.0', 'typescript@5.9.3', '@types/node@20.19.0');
const require = createRequire(`${packages}/`);
const globals = require('globals');
const ts = require('typescript');

const RULES = [
  require('@eslint/js').configs.recommended,
  {
    rules: {
      'array-callback-return': 'error',
      eqeqeq: ['error', 'smart'],
      'no-empty': ['error', { allowEmptyCatch: true }],
      'no-control-regex': 'off',
      'no-regex-spaces': 'off',
      'no-throw-literal': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.mjs', '**/*.cjs', '**/server.js'], languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], languageOptions: { globals: globals.browser } },
  {
    // Classic scripts: C and other scripts call their top-level functions. tsc checks the names.
    files: ['src/**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-redeclare': ['error', { builtinGlobals: false }], 'no-unused-vars': ['error', { vars: 'local', argsIgnorePattern: '^_' }] },
  },
];

async function checkStyle() {
  const eslint = new (require('eslint').ESLint)({ overrideConfigFile: true, overrideConfig: RULES });
  const results = await eslint.lintFiles(files);
  return results.flatMap(({ filePath, messages }) =>
    messages.map(({ line, column, message, ruleId }) => `${relative('.', filePath)}:${line}:${column}: ${message} [${ruleId}]`));
}

/**
 * The scripts whose globals `file` sees. Those of the isolated world see each other. Any other sees
 * what it names in a `/// <reference path="other.js" />` line.
 */
function scriptsBeside(file) {
  const isIsolated = (path) => /^src\/.*\/(?!main-)[^/]*\.js$/.test(path);
  return isIsolated(file) ? fs.readdirSync('src', { recursive: true }).map((name) => `src/${name}`).filter(isIsolated) : [file];
}

function checkTypes() {
  const options = { allowJs: true, checkJs: true, noEmit: true, noImplicitAny: true, noImplicitThis: true, target: ts.ScriptTarget.ESNext, types: [] };
  const nodeOptions = { ...options, strict: true, skipLibCheck: true, module: ts.ModuleKind.Node16, lib: ['lib.esnext.d.ts'], types: ['node'], typeRoots: [`${packages}/node_modules/@types`] };
  const host = ts.createCompilerHost(options);
  // Parsing the DOM's declarations is most of the work, so all programs share them.
  const parse = host.getSourceFile;
  const parsed = new Map();
  host.getSourceFile = (name, ...rest) => parsed.get(name) ?? parsed.set(name, parse(name, ...rest)).get(name);

  const programs = new Map();
  return files.filter((file) => /^(src|templates)\//.test(file)).flatMap((file) => {
    const roots = scriptsBeside(file);
    if (!programs.has(roots[0])) programs.set(roots[0], ts.createProgram(roots, file.endsWith('.cjs') ? nodeOptions : options, host));
    const program = programs.get(roots[0]);
    return ts.getPreEmitDiagnostics(program, program.getSourceFile(file)).map((problem) => ts.formatDiagnostic(problem, host).trim());
  });
}

const problems = [...(await checkStyle()), ...checkTypes()];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length ? 1 : 0;
