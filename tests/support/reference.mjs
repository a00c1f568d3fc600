// What the program's own help says that it takes.

/** Resolves to [{ name, help, flags }], where `flags` maps "--step" to "STEP...", and a switch to "". */
export async function listCommands(project) {
  const man = (await project.run(['man'])).stdout;
  const commands = [];
  for (const [, name] of man.matchAll(/^\.SS (.*)/gm)) {
    const help = (await project.run(['help', ...name.split(' ')])).stdout;
    const flags = new Map([...help.matchAll(/^  (?:-\w, )?(--[\w-]+)(?: (\S+))?/gm)].map(([, flag, value]) => [flag, value ?? '']));
    commands.push({ name, help, flags });
  }
  return commands;
}
