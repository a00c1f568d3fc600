// Usage: shapes.mjs FILE.c... -- COMPILER-FLAG...
// Checks each call to a function with a WT_SHAPE parameter (see src/base/json.h): the syntax of the
// shape, and the number and types of the values after it. clang-query finds the calls and types them.
import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';

/** @typedef {{ kind: string, id: string, type: string, line: string, children: Node[] }} Node */

const MARKED = 'parmVarDecl(hasAttr("attr::Annotate"))';
const PASSED_ON = `ignoringParenImpCasts(declRefExpr(to(${MARKED})).bind("passed"))`;
const QUERY = `match callExpr(forEachArgumentWithParam(expr(optionally(${PASSED_ON})).bind("shape"), ${MARKED}.bind("parameter")))`;

// The types are those after promotion, so bool, char and enums arrive as int, and float as double.
/** @type {Record<string, { wants: string, type: RegExp, pointer?: boolean }>} */
const PLACEHOLDERS = {
  '%s': { wants: 'a string', type: /^(const )?g?char \*$/, pointer: true },
  '%d': { wants: 'an int', type: /^(unsigned )?int$/ },
  '%b': { wants: 'a bool', type: /^(unsigned )?int$/ },
  '%f': { wants: 'a double', type: /^double$/ },
  '%j': { wants: 'a cJSON *', type: /^(const )?(struct )?cJSON \*$/, pointer: true },
  '%J': { wants: 'a cJSON * to take over', type: /^(struct )?cJSON \*$/, pointer: true },
};

/**
 * The placeholders of a shape, in order. Throws if wt_json_new would misread it.
 * @param {string} shape
 * @returns {string[]}
 */
function parseShape(shape) {
  /** @type {string[]} */
  const placeholders = [];
  let rest = shape;
  /** @param {RegExp} pattern */
  const take = (pattern) => {
    const found = rest.match(pattern)?.[0];
    rest = rest.slice(found?.length ?? 0);
    return found;
  };
  /** @param {string} what */
  const expected = (what) => new SyntaxError(`expected ${what} ${rest ? `at "${rest}"` : 'at the end'}`);

  /** @param {RegExp} closer @param {boolean} keyed */
  function members(closer, keyed) {
    if (take(closer)) return;
    do {
      if (keyed && !take(/^ *[^\s?:,%'"{}[\]]+\??:/)) throw expected('a key');
      value();
    } while (take(/^,/));
    if (!take(closer)) throw expected(`"," or "${keyed ? '}' : ']'}"`);
  }
  function value() {
    take(/^ */);
    const placeholder = take(/^%[sdbfjJ]/);
    if (placeholder) placeholders.push(placeholder);
    else if (take(/^\{/)) members(/^ *\}/, true);
    else if (take(/^\[/)) members(/^ *\]/, false);
    else if (!take(/^('[^']*'|true|false|null|-?\d+(\.\d+)?(e-?\d+)?)/)) throw expected('a value');
  }
  value();
  if (rest) throw expected('nothing more');
  return placeholders;
}

/**
 * The tree of one binding in clang's dump, where each level is indented by two columns.
 * @param {string} match
 * @param {string} name
 * @returns {Node}
 */
function readBinding(match, name) {
  const dump = match.split(`Binding for "${name}":\n`)[1].split('\n\n')[0];
  /** @type {Node[]} */
  const path = [];
  for (const [line, indent, kind, id] of dump.matchAll(/^([ |`-]*)(\w+) (0x\w+).*/gm)) {
    const [, written = '', plain = written] = line.match(/> '([^']*)'(?::'([^']*)')?/) ?? [];
    const node = { kind, id, type: plain, line, children: [] };
    path[indent.length / 2 - 1]?.children.push(node);
    path[indent.length / 2] = node;
  }
  return path[0];
}

/** @type {(node: Node) => Node} */
const unwrap = (node) => (/^(ParenExpr|ImplicitCastExpr)$/.test(node.kind) && !node.line.endsWith('<NullToPointer>') ? unwrap(node.children[0]) : node);

/** A bare 0 is an int, and so is no null pointer here. @type {(node: Node) => boolean} */
const isNull = (node) => unwrap(node).line.endsWith('<NullToPointer>');

/** What an argument may turn out to be: both sides of each "? :". @type {(node: Node) => Node[]} */
const alternatives = (node) => (unwrap(node).kind === 'ConditionalOperator' ? unwrap(node).children.slice(1).flatMap(alternatives) : [node]);

/**
 * @param {Node} argument The shape.
 * @param {string} allowed The text in the parameter's WT_SHAPE().
 * @param {Node[]} values
 * @returns {string[]} Faults.
 */
function checkShape(argument, allowed, values) {
  if (isNull(argument)) {
    if (!allowed.includes('NULL')) return ['the shape cannot be NULL here'];
    return values.length ? ['values follow a NULL shape'] : [];
  }
  const literal = unwrap(argument);
  if (literal.kind !== 'StringLiteral') return ['a shape must be a string literal, or a WT_SHAPE parameter passed on with its va_list'];
  const shape = literal.line.slice(literal.line.indexOf('"') + 1, -1);
  let placeholders;
  try {
    placeholders = parseShape(shape);
  } catch (error) {
    return [`"${shape}": ${error.message}`];
  }
  const kind = { '{': 'object', '[': 'array' }[shape.trimStart()[0]] ?? 'any';
  // What a lone %j holds is known only when the program runs.
  const suits = allowed.includes('any') || allowed.includes(kind) || /^%j$/i.test(shape);
  if (!suits) return [`"${shape}" is no ${allowed}`];
  if (placeholders.length !== values.length) return [`"${shape}" takes ${placeholders.length} value(s), and gets ${values.length}`];
  return placeholders.flatMap((placeholder, index) => {
    const { wants, type, pointer } = PLACEHOLDERS[placeholder];
    const fits = type.test(values[index].type) || (pointer && isNull(values[index]));
    return fits ? [] : [`value ${index + 1} is ${values[index].type}, and ${placeholder} takes ${wants}`];
  });
}

/** @param {string} match What clang-query printed for one call. @returns {string[]} */
function checkCall(match) {
  const [callee, ...args] = readBinding(match, 'root').children;
  if (match.includes('Binding for "passed"') && !callee.type.endsWith('...)')) return [];
  const { id } = readBinding(match, 'shape');
  /** @type {(node: Node) => boolean} */
  const holdsShape = (node) => node.id === id || node.children.some(holdsShape);
  const at = args.findIndex(holdsShape);
  const allowed = readBinding(match, 'parameter').children[0].line.match(/"(.*)"/)[1];
  const [, file, line] = match.match(/^(.*):(\d+):\d+: note: "root" binds here/m);
  return alternatives(args[at]).flatMap((shape) => checkShape(shape, allowed, args.slice(at + 1)))
    .map((fault) => `${relative('.', file)}:${line}: ${fault}`);
}

const commands = ['set output diag', 'enable output dump', QUERY].flatMap((command) => ['-c', command]);
const query = spawnSync('clang-query', [...commands, ...process.argv.slice(2), '-w'], { encoding: 'utf8', maxBuffer: Infinity });
// clang-query goes on after a compile error, with the calls that it could not read left out.
if (query.status !== 0 || /\berror: /.test(query.stderr) || !/^\d+ match(es)?\.$/m.test(query.stdout)) {
  console.error(query.error ? `${query.error.message}; make setup lint installs it` : query.stderr || query.stdout);
  process.exit(2);
}
const faults = query.stdout.split(/^Match #\d+:$/m).slice(1).flatMap(checkCall);
for (const fault of new Set(faults)) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
