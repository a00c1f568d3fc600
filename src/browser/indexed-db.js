// An origin's IndexedDB databases, in the form that Playwright's storage state has.

/** @typedef {{ keyPath?: string, keyPathArray?: string[] }} SavedKeyPath */
/** @typedef {SavedKeyPath & { name: string, unique: boolean, multiEntry: boolean }} SavedIndex */
/** @typedef {SavedKeyPath & { name: string, autoIncrement: boolean, indexes: SavedIndex[], records: any[] }} SavedStore */
/** @typedef {{ name: string, version: number, stores: SavedStore[] }} SavedDatabase */

// A login is small. A store past these limits is a cache, and is saved empty.
const STORE_RECORD_LIMIT = 1000;
const STORE_TEXT_LIMIT = 250_000;

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
  ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
};

/** @param {IDBRequest} request @returns {Promise<any>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Whether JSON keeps it as it is. @param {any} value @returns {boolean} */
function isPlainJson(value) {
  if (value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value)) return true;
  return (Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype)) && Object.values(value).every(isPlainJson);
}

/** Throws for what cannot leave the browser, such as a CryptoKey. @param {any} value @param {Map<any, number>} ids @returns {any} */
function encodeStored(value, ids) {
  if (['string', 'boolean'].includes(typeof value) || Number.isFinite(value)) return value;
  if (typeof value === 'bigint') return { bi: String(value) };
  if (value === null || typeof value !== 'object') return { v: String(value) };
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  const toBase64 = (/** @type {Uint8Array} */ bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  const kind = Object.keys(TYPED_ARRAYS).find((name) => value instanceof TYPED_ARRAYS[name]);
  if (kind) return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k: kind } };
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.size + 1;
  ids.set(value, id);
  if (Array.isArray(value)) return { a: Array.from(value, (item) => encodeStored(item, ids)), id };
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError('cannot be saved');
  return { o: Object.entries(value).map(([k, item]) => ({ k, v: encodeStored(item, ids) })), id };
}

/** @param {any} saved @param {Map<number, any>} objects @returns {any} */
function decodeStored(saved, objects) {
  if (saved === null || typeof saved !== 'object') return saved;
  if ('ref' in saved) return objects.get(saved.ref);
  if ('v' in saved) return saved.v === 'undefined' ? undefined : saved.v === 'null' ? null : Number(saved.v);
  if ('bi' in saved) return BigInt(saved.bi);
  if ('d' in saved) return new Date(saved.d);
  if ('r' in saved) return new RegExp(saved.r.p, saved.r.f);
  if (saved.ab || saved.ta) {
    const { buffer } = Uint8Array.from(atob((saved.ab ?? saved.ta).b), (letter) => letter.charCodeAt(0));
    return saved.ab ? buffer : new TYPED_ARRAYS[saved.ta.k](buffer);
  }
  /** @type {any} */
  const value = saved.a ? [] : {};
  objects.set(saved.id, value);
  for (const item of saved.a ?? []) value.push(decodeStored(item, objects));
  for (const { k, v } of saved.o ?? []) if (k !== '__proto__') value[k] = decodeStored(v, objects);
  return value;
}

/** @param {'key' | 'value'} name @param {any} value */
function saveMember(name, value) {
  const encoded = encodeStored(value, new Map());
  // An object that is met twice may hold itself, which only the encoded form can say.
  return !JSON.stringify(encoded).includes('{"ref":') && isPlainJson(value) ? { [name]: value } : { [`${name}Encoded`]: encoded };
}

/** @param {IDBObjectStore | IDBIndex} owner @returns {SavedKeyPath} */
function saveKeyPath({ keyPath }) {
  return Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
}

/** @param {IDBObjectStore} store @returns {Promise<SavedStore>} */
async function saveObjectStore(store) {
  const indexes = [...store.indexNames].map((name) => store.index(name))
    .map((index) => ({ name: index.name, ...saveKeyPath(index), multiEntry: index.multiEntry, unique: index.unique }));
  const isSmall = await resultOf(store.count()) <= STORE_RECORD_LIMIT;
  const [keys, values] = isSmall ? await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]) : [[], []];
  const records = [];
  for (const [at, value] of values.entries()) {
    try {
      records.push({ ...(store.keyPath === null && saveMember('key', keys[at])), ...saveMember('value', value) });
    } catch {}
  }
  const fits = JSON.stringify(records).length <= STORE_TEXT_LIMIT;
  return { name: store.name, autoIncrement: store.autoIncrement, ...saveKeyPath(store), indexes, records: fits ? records : [] };
}

/** @returns {Promise<SavedDatabase[]>} */
async function readDatabases() {
  const saved = [];
  for (const { name = '' } of await indexedDB.databases()) {
    /** @type {IDBDatabase} */
    const database = await resultOf(indexedDB.open(name));
    try {
      const stores = await Promise.all([...database.objectStoreNames].map((store) => saveObjectStore(database.transaction(store).objectStore(store))));
      saved.push({ name, version: database.version, stores });
    } finally {
      database.close();
    }
  }
  return saved;
}

/** The origin has no databases yet. @param {SavedDatabase[]} databases */
async function writeDatabases(databases) {
  const read = (/** @type {any} */ record, /** @type {string} */ name) => (name in record ? record[name] : decodeStored(record[`${name}Encoded`], new Map()));
  for (const { name, version, stores } of databases) {
    const request = indexedDB.open(name, version);
    request.onupgradeneeded = () => {
      for (const saved of stores) {
        const store = request.result.createObjectStore(saved.name, { autoIncrement: saved.autoIncrement, keyPath: saved.keyPathArray ?? saved.keyPath });
        for (const index of saved.indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
        for (const record of saved.records) store.put(read(record, 'value'), read(record, 'key'));
      }
    };
    (await resultOf(request)).close();
  }
}
