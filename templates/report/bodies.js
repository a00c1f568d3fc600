// The bodies of requests and replies, laid out for reading.
import { el } from '../shared/dom.js';
import { code, table } from '../shared/widgets.js';

/** Percent escapes as the characters that they stand for, where they are valid. @param {string} text */
export function decoded(text) {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run;
    }
  });
}

/**
 * Indents JSON by its tokens. Parsing it would round large numbers, and would fail on a body that
 * the run cut short.
 * @param {string} text
 */
function indentJson(text) {
  let depth = 0;
  const lineBreak = () => `\n${'  '.repeat(Math.max(0, Math.min(depth, 40)))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === '{' || token === '[' || token === ',') return token + lineBreak();
    if (token === '}' || token === ']') return lineBreak() + token;
    return token === ':' ? ': ' : token.trim();
  });
}

/** The fields of a form's body, as [name, value]; null for any other body. @param {string} text */
function formFields(text) {
  if (/^[^\s=&<>{}"]+=[^\s&]*(&[^\s=&]+=[^\s&]*)*$/.test(text)) return [...new URLSearchParams(text)];
  const [, boundary] = /^(--[^\r\n]+)\r\nContent-Disposition: form-data/i.exec(text) ?? [];
  if (!boundary) return null;
  return text.split(boundary).filter((part) => part.includes('\r\n\r\n')).map((part) => {
    const headers = part.slice(0, part.indexOf('\r\n\r\n'));
    const file = /; filename="([^"]*)"/.exec(headers)?.[1];
    return [/; name="([^"]*)"/.exec(headers)?.[1] ?? '', file === undefined ? part.slice(headers.length + 4).replace(/\r\n$/, '') : `the file ${file}`];
  });
}

/** @param {string} text */
export function showBody(text) {
  if (/^\s*(\{\s*["}]|\[\s*([[\]{"\d-]|true|false|null))/.test(text)) return code(indentJson(text));
  const fields = formFields(text);
  return fields ? table(['Field', 'Value'], fields.map((field) => field.map((cell) => el('code', 'detail', cell)))) : code(text);
}
