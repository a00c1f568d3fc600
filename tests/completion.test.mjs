// The completion scripts, in the real shells.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { BIN, Project } from './support/project.mjs';

const SETUP = {
  bash: ['bash --norc -i', 'source <(web-tester completion bash)'],
  zsh: ['zsh -f -i', 'autoload compinit; compinit -uD; source <(web-tester completion zsh)'],
  fish: ['fish --no-config -i', 'web-tester completion fish | source'],
};

// Types each line into a shell on a terminal. Ctrl-A then turns it into a call of printf, which
// writes down the words as the program would get them.
const TYPIST = String.raw`
  zmodload zsh/zpty
  zpty shell $1
  zpty -w shell $2
  for line in $@[3,-1]; do zpty -w shell "web-tester $line"$'\x01'"printf >>../words '%s|' "; done
  zpty -w shell exit
  while zpty -r shell >/dev/null; do :; done`;

// What is typed, and the words that come of it.
const LINES = [
  ['compl\tz\t', 'completion|zsh'],
  ['help ste\t', 'help|steps'],
  ['runs pru\t', 'runs|prune'],
  ['kb gui\t', 'kb|guide'],
  ['sweep --pres\tsmo\t--pack=has-m\t', 'sweep|--preset|smoke|--pack=has-main'],
  ['sweep --urls-file flo\t', 'sweep|--urls-file|flow.txt'],
  ['inspect --step dblc\ta --expect=no-te\tb', 'inspect|--step|dblclick:a|--expect=no-text=b'],
  ['inspect --device Galaxy\\ A\t--color-scheme d\t', 'inspect|--device|Galaxy A55|--color-scheme|dark'],
  [`inspect --step 'wait:a b' --device 'Galaxy A\t`, 'inspect|--step|wait:a b|--device|Galaxy A55'],
  ['journey --group nig\t', 'journey|--group|nightly'],
  ['export chec\t', 'export|checkout'],
];

for (const [shell, setup] of Object.entries(SETUP)) {
  test(`${shell} completes commands, flags and their values`, async (t) => {
    const project = new Project(t, { 'flow.txt': '', '.web-tester/urls-smoke.txt': '', '.web-tester/journeys/checkout.json': {}, '.web-tester/journeys/pay.json': { url: '/', groups: ['nightly'] } });
    const env = { ...project.env, PATH: `${dirname(BIN)}:${process.env.PATH}`, TERM: 'vt100', LC_ALL: 'C.UTF-8' };
    await promisify(execFile)('zsh', ['-fc', TYPIST, 'zsh', ...setup, ...LINES.map(([typed]) => typed)], { cwd: project.dir, env, timeout: 120_000 });
    assert.deepEqual(project.read('../words').split('web-tester|').slice(1), LINES.map(([, words]) => `${words}|`));
  });
}
