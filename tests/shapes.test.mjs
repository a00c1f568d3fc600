// Plants calls in a C file, and holds what make lint says of their JSON shapes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { Project, REPO } from './support/project.mjs';

const HEAD = `#include "browser/element.h"
#include "browser/script.h"
#include "browser/session.h"
void mine(int first, WT_SHAPE(array) const char *shape, ...);
#define TWICE(x) wt_json_new("[%d,%d]", x, x)
void planted(cJSON *json, const cJSON *lent, gchar *text, size_t size, bool flag, float ratio, WtExit code, void *data, const char *shape, va_list list) {`;

/** What lint says of each call, or '' for nothing. */
function lint(t, calls) {
  const project = new Project(t, { 'planted.c': `${HEAD}\n${calls.join(';\n')};\n}\n` });
  const { PATH, PKG_CONFIG_PATH } = process.env;
  const run = spawnSync('make', ['lint-shapes', `FILES=${project.path('planted.c')}`, `BUILD=${project.path('build')}`], { cwd: REPO, env: { PATH, PKG_CONFIG_PATH }, encoding: 'utf8' });
  const said = calls.map((_, index) => run.stderr.match(new RegExp(`planted\\.c:${HEAD.split('\n').length + 1 + index}: (.*)`))?.[1] ?? '');
  return { ...run, said };
}

test('right calls pass', (t) => {
  const { status, stderr } = lint(t, [
    `wt_json_new("{a:%s, b?:%s,c:[%d,%d,%b,%f],d:'x, %s',e:-1.5,f:null," "g:{},h:%j,i:%J}", text, NULL, 1, code, flag, ratio, lent, g_steal_pointer(&json))`,
    'wt_json_push(json, flag ? "%s" : "[%s]", flag ? "a" : NULL)',
    'wt_session_send(NULL, "Page.enable", NULL)',
    'TWICE((int)size)',
  ]);
  assert.equal(status, 0, stderr);
});

test('each wrong call is named, with its line', (t) => {
  const rows = [
    ['wt_json_new("{a:%d}", size)', 'value 1 is unsigned long, and %d takes an int'],
    ['wt_json_new("{a:%d}", ratio)', 'value 1 is double, and %d takes an int'],
    ['wt_json_new("[%s,%f]", text, 1)', 'value 2 is int, and %f takes a double'],
    ['wt_json_new("%b", json)', 'value 1 is cJSON *, and %b takes a bool'],
    ['wt_json_new("%s", json)', 'value 1 is cJSON *, and %s takes a string'],
    ['wt_json_new("%s", 0)', 'value 1 is int, and %s takes a string'],
    ['wt_json_new("%s", data)', 'value 1 is void *, and %s takes a string'],
    ['wt_json_new("%j", text)', 'value 1 is gchar *, and %j takes a cJSON *'],
    ['wt_json_new("%J", lent)', 'value 1 is const cJSON *, and %J takes a cJSON * to take over'],
    ['wt_json_set(json, "{a:%d,b:%d}", 1)', '"{a:%d,b:%d}" takes 2 value(s), and gets 1'],
    ['wt_json_push(json, "{}", 1)', '"{}" takes 0 value(s), and gets 1'],
    ['wt_json_new(flag ? "%d" : "%s", 1)', 'value 1 is int, and %s takes a string'],
    ['wt_json_new("{a:%d", 1)', '"{a:%d": expected "," or "}" at the end'],
    ['wt_json_new("[%d}", 1)', '"[%d}": expected "," or "]" at "}"'],
    ['wt_json_new("{%d}", 1)', '"{%d}": expected a key at "%d}"'],
    ['wt_json_new("{a:%u}", 1)', '"{a:%u}": expected a value at "%u}"'],
    ['wt_json_new("{a:page}")', '"{a:page}": expected a value at "page}"'],
    ['wt_json_new("{}}")', '"{}}": expected nothing more at "}"'],
    ['wt_json_new(NULL)', 'the shape cannot be NULL here'],
    ['wt_json_set(json, "[]")', '"[]" is no object'],
    ['wt_session_send(NULL, "Page.enable", NULL, 1)', 'values follow a NULL shape'],
    ['wt_session_call(NULL, NULL, NULL, "Page.navigate", "{url:%s}", 1)', 'value 1 is int, and %s takes a string'],
    ['wt_frame_call(NULL, "a.js", "f", NULL, NULL, "{}")', '"{}" is no array or NULL'],
    ['wt_element_call(NULL, "a.js", "f", NULL, NULL, "[%f]", flag)', 'value 1 is int, and %f takes a double'],
    ['mine(1, "[%s]", 2)', 'value 1 is int, and %s takes a string'],
    ['TWICE(ratio > 0 ? 1 : size)', 'value 1 is unsigned long, and %d takes an int'],
    ['wt_json_new_valist(shape, list)', 'a shape must be a string literal, or a WT_SHAPE parameter passed on with its va_list'],
  ];
  const { status, said } = lint(t, rows.map(([call]) => call));
  assert.deepEqual(rows.map(([call], index) => [call, said[index]]), rows);
  assert.notEqual(status, 0);
});

test('a file that does not compile fails', (t) => {
  const { status, stderr } = lint(t, ['wt_json_new("%d", undeclared)']);
  assert.match(stderr, /undeclared identifier/);
  assert.notEqual(status, 0);
});
