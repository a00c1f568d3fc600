// The browser processes of a command that a test started.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

export function listProcesses() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,pgid=,stat=,args='], { encoding: 'utf8' }).trim().split('\n').map((line) => {
    const [, pid, parent, group, state, args] = line.match(/(\d+) +(\d+) +(\d+) +(\S+) +(.*)/);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), args, alive: state[0] !== 'Z' };
  }).filter(({ alive }) => alive);
}

/** [{ pid, group, args }] of the browsers that `child` has started, each of which leads a group. */
export function browserProcesses(child) {
  const all = listProcesses();
  const groups = all.filter(({ pid, parent, group }) => parent === child.pid && pid === group).map(({ group }) => group);
  return all.filter(({ group }) => groups.includes(group));
}

/** Resolves once `condition` holds. The test's own time limit ends a wait that never does. */
export async function until(condition) {
  while (!(await condition())) await sleep(25);
}

export function untilGone(processes) {
  return until(() => !listProcesses().some(({ group }) => processes.some((process) => process.group === group)));
}
