// Runs the named parts of the benchmark, or all of them, one after another.
import fs from 'node:fs';
import os from 'node:os';

const FOLDER = new URL('../bench/', import.meta.url);
const known = fs.readdirSync(FOLDER).filter((file) => file.endsWith('.mjs')).map((file) => file.replace(/\.mjs$/, ''));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${known.join(' ')}`);
  process.exit(2);
}

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, load ${os.loadavg()[0].toFixed(1)}, Node ${process.versions.node}`);
for (const name of names) {
  const cleanUps = [];
  try {
    const part = await import(new URL(`${name}.mjs`, FOLDER));
    await part.default({ after: (cleanUp) => cleanUps.push(cleanUp) });
  } catch (error) {
    console.error(`\n${name} failed: ${error.stack}`);
    process.exitCode = 1;
  }
  // In the order of node:test, on which the helpers for real apps rely.
  for (const cleanUp of cleanUps) await cleanUp();
}
