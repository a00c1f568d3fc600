// Requests that a flow sends to the app's API.

/** Rails and Laravel put the token that a write needs into each page. */
function readCsrfToken() {
  return document.querySelector('meta[name="csrf-token"]')?.getAttribute('content') ?? '';
}

/** The headers in which frameworks expect their token against forged requests. @param {string} pageToken */
function listCsrfHeaders(pageToken) {
  const cookie = (/** @type {string} */ name) => document.cookie.split('; ').find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
  const tokens = { 'X-CSRF-Token': pageToken, 'X-XSRF-TOKEN': decodeURIComponent(cookie('XSRF-TOKEN')), 'X-CSRFToken': cookie('csrftoken') };
  return Object.fromEntries(Object.entries(tokens).filter(([, token]) => token));
}

/** The same JSON, where an id too long for a double has become a string. Empty if text is no JSON. @param {string} text */
function keepLongNumbers(text) {
  /** @type {(key: string, value: any, context?: { source: string }) => any} */
  const keep = (key, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) && context ? context.source : value);
  try {
    return JSON.stringify(JSON.parse(text, keep));
  } catch {
    return '';
  }
}

/** @param {string} method @param {string} url @param {string | null} body @param {number} limit @param {string} pageToken */
async function sendRequest(method, url, body, limit, pageToken) {
  const headers = { Accept: 'application/json, */*;q=0.8', ...(body && { 'Content-Type': 'application/json' }), ...listCsrfHeaders(pageToken) };
  const reply = await fetch(url, { method, headers, body, cache: 'no-store', mode: 'same-origin' }).catch(() => Response.error());
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined; ) {
    text += chunk;
    if (text.length > limit) return { status: reply.status, tooLong: true };
  }
  return { status: reply.status, url: reply.url, text, json: keepLongNumbers(text) };
}
