// Tests as table rows: a page, a call of the real binary, and what must come of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './project.mjs';
import { serve } from './server.mjs';

/** Asserts that `actual` has what `expected` names. Regexes match text; arrays match by position. */
export function assertHas(actual, expected, where = 'result') {
  if (expected instanceof RegExp) assert.match(String(actual), expected, `${where} is ${JSON.stringify(actual)}, not ${expected}`);
  else if (expected === null || typeof expected !== 'object') assert.equal(actual, expected, `${where} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
  else if (Array.isArray(expected) && expected.length === 0) assert.deepEqual(actual, [], `${where} is ${JSON.stringify(actual)}, not empty`);
  else for (const [key, value] of Object.entries(expected)) assertHas(actual?.[key], value, `${where}.${key}`);
}

/** A `check` that the run has exactly these problems, in any order. Each is [kind, regex]. */
export function problems(...expected) {
  return ({ result, output }) => {
    assert.equal(result.problems.length, expected.length, output);
    for (const [kind, pattern] of expected) {
      assert.ok(result.problems.some((problem) => problem.kind === kind && pattern.test(problem.message)), `no ${kind} ${pattern}\n${output}`);
    }
  };
}

/**
 * Each row is one test:
 *   name            the behaviour
 *   html, routes    the page at /, and others (see serve)
 *   files, env      the project's files, and added variables
 *   steps, expect   become --step and --expect of `inspect URL --quick`
 *   url, flags      that call's target (default /) and further flags
 *   args            a whole call instead
 *   status          the exit status (default 0)
 *   output          a regex, or several, for stdout and stderr
 *   result          what result.json has (see assertHas)
 *   check           a function of (run, { project, site }) for anything else
 */
export function cases(rows) {
  for (const row of rows) {
    test(row.name, async (t) => {
      const site = await serve(t, { '/': `<!doctype html>${row.html ?? ''}`, ...row.routes });
      const project = new Project(t, row.files, { WEB_TESTER_BASE_URL: site.origin, ...row.env });
      const run = await project.run(row.args ?? [
        'inspect', row.url ?? '/', '--quick', ...(row.flags ?? []),
        ...(row.steps ?? []).flatMap((step) => ['--step', step]),
        ...(row.expect ?? []).flatMap((expectation) => ['--expect', expectation]),
      ]);
      assert.equal(run.status, row.status ?? 0, `exit ${run.status}\n${run.output}`);
      for (const pattern of [row.output ?? []].flat()) assert.match(run.output, pattern);
      if (row.result) assertHas(run.result, row.result);
      await row.check?.(run, { project, site });
    });
  }
}
