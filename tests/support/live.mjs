// Pages that `inspect --keep` leaves open.
import { listProcesses, untilGone } from './processes.mjs';

/** [{ pid, group }] of the keepers of a project's pages. */
export function pageKeepers(project) {
  return listProcesses().filter(({ args }) => args.includes(` keep-page ${project.home}/`));
}

/** Those, with their browsers and guards. */
export function keptProcesses(project) {
  const keepers = pageKeepers(project);
  return [...keepers, ...listProcesses().filter(({ parent }) => keepers.some(({ pid }) => pid === parent))];
}

export function keptBrowser(project) {
  return keptProcesses(project).find(({ args }) => args.includes('--user-data-dir'));
}

/** Resolves to the project that `make` gives, whose pages are closed before its folder is removed. */
export async function withPages(t, make) {
  let project;
  t.after(async () => {
    const kept = project ? keptProcesses(project) : [];
    for (const { pid } of project ? pageKeepers(project) : []) process.kill(pid, 'SIGKILL');
    await untilGone(kept);
  });
  return (project = await make());
}
