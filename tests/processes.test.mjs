import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { REPO } from './support/project.mjs';

const STARTS_OR_COLLECTS = /\b(g_spawn_\w+|g_subprocess_\w+|g_app_info_launch\w*|posix_spawn\w*|v?fork|popen|system|exec[lv]p?e?|wait(pid|id))\(/;

test('only base/process.c starts or collects a process', () => {
  const src = join(REPO, 'src');
  const files = fs.readdirSync(src, { recursive: true }).filter((path) => /\.[ch]$/.test(path));
  assert.deepEqual(files.filter((path) => STARTS_OR_COLLECTS.test(fs.readFileSync(join(src, path), 'utf8'))), ['base/process.c']);
});
