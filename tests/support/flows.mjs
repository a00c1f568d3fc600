import assert from 'node:assert/strict';

/** The flags of a flow. */
export const flowFlags = (steps, expectations = []) => [
  ...steps.flatMap((step) => ['--step', step]),
  ...expectations.flatMap((expectation) => ['--expect', expectation]),
];

/** Runs web-tester in a Project, and requires the exit status. Resolves to the run. */
export async function mustExit(status, project, args, options) {
  const run = await project.run(args, options);
  assert.equal(run.status, status, `exit ${run.status}\n${run.output}`);
  return run;
}
