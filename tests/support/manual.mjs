// The README, the manual and the guides, taken apart for the tests that hold them to the program.
import fs from 'node:fs';
import { join } from 'node:path';
import { REPO } from './project.mjs';

const FENCE = /^ *```(\w*)\n([^]*?)^ *```$/gm;
const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/g;

/** [{ name, prose, blocks }], where `prose` is the text outside code blocks. */
export const pages = ['.', 'docs', 'instructions', 'recipes', 'journeys']
  .filter((folder) => fs.existsSync(join(REPO, folder)))
  .flatMap((folder) => fs.readdirSync(join(REPO, folder), { recursive: folder !== '.' }).map((name) => join(folder, name)))
  .filter((name) => name.endsWith('.md'))
  .map((name) => {
    const text = fs.readFileSync(join(REPO, name), 'utf8');
    return { name, prose: text.replace(FENCE, ''), blocks: [...text.matchAll(FENCE)].map(([, language, code]) => ({ language, code })) };
  });

/** The words of a shell line up to its first pipe, redirection or comment, unquoted. */
function split(line) {
  const words = line.match(WORD) ?? [];
  const end = words.findIndex((word) => /^([|&;#]|\d?[<>])/.test(word));
  return words.slice(0, end < 0 ? undefined : end).map((word) =>
    word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g, (_, single, double, letter) => single ?? letter ?? double.replace(/\\(["\\$`])/g, '$1')));
}

/** Each call of `program` in a shell block or in inline code: [{ page, line, args, inBlock }]. */
export function callsOf(program) {
  const start = new RegExp(`^\\s*(?:\\$ )?(?:sudo |[A-Z_]+=\\S* )*(?:build/)?${program} (.*)`);
  return pages.flatMap(({ name, prose, blocks }) => [
    ...blocks.filter(({ language }) => /^(sh|bash|console)$/.test(language))
      .flatMap(({ code }) => code.replace(/\\\n/g, '').split('\n')).map((line) => ({ line, inBlock: true })),
    ...[...prose.matchAll(/`([^`\n]+)`/g)].map(([, line]) => ({ line: line.replaceAll('\\|', '|'), inBlock: false })),
  ].filter(({ line }) => start.test(line)).map((call) => ({ ...call, page: name, args: split(call.line.match(start)[1]) })));
}
