// A team's suite on WordPress: ten journeys that share their set-up and seed their data.
// REPEAT=5 runs each five times, and takes all ten to the second worktree and to Playwright.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runExported } from '../support/playwright.mjs';
import { Project } from '../support/project.mjs';
import { NEEDS_WORDPRESS, startWordPress } from '../support/wordpress.mjs';

const REPEAT = process.env.REPEAT;
const NONCE = 'api:nonce=GET /wp-admin/admin-ajax.php?action=rest-nonce';
const rest = (name, method, route, body = '') => `api:${name}=${method} /?rest_route=/wp/v2/${route}&_wpnonce={{nonce}} ${body}`;

// Users and their sessions stay, so the account signs in only once.
const RESET = `<?php
require getenv('SITE') . '/wp-load.php';
foreach (['posts WHERE ID > 3', 'postmeta WHERE post_id > 3', 'comments WHERE comment_ID > 1', 'terms WHERE term_id > 1', 'term_taxonomy WHERE term_id > 1'] as $rows) $wpdb->query("DELETE FROM wp_$rows");
update_option('blogdescription', '');
`;

const SHARED = {
  'shared/post': {
    url: '/?p={{post.id}}',
    vars: { title: 'Green tea', status: 'publish' },
    before: [NONCE, rest('post', 'POST', 'posts', '{"title": "{{title}}", "status": "{{status}}", "content": "Steep it."}')],
    expectations: ['text={{title}}'],
  },
  'shared/comment': {
    url: '/wp-admin/edit-comments.php',
    vars: { words: 'Lovely pot', state: 'approve' },
    before: ['use:shared/post', rest('comment', 'POST', 'comments', '{"post": {{post.id}}, "content": "{{words}}", "status": "{{state}}"}')],
    expectations: ['text={{words}}'],
  },
};

const row = '#post-{{post.id}}';
const JOURNEYS = {
  search: {
    url: '/wp-admin/edit.php',
    examples: [{ word: 'Oolong' }, { word: 'Rooibos red' }],
    before: ['use:shared/post title="{{word}} notes"'],
    steps: ['fill:#post-search-input={{word}}', 'click:#search-submit'],
    expectations: ['count=#the-list .row-title=1', 'text={{word}} notes'],
  },
  trash: { url: '/wp-admin/edit.php', before: ['use:shared/post'], steps: [`hover:${row}`, `click:${row} .submitdelete`], expectations: ['text=1 post moved to the Trash', `gone=${row}`] },
  rename: {
    url: '/wp-admin/edit.php',
    before: ['use:shared/post'],
    steps: [`hover:${row}`, `click:${row} .editinline`, 'press:#the-list [name=post_title]=ControlOrMeta+a', 'type:#the-list [name=post_title]=Black tea', 'click:#the-list button.save'],
    expectations: [`selector=${row} .row-title >> text="Black tea"`],
  },
  drafts: { url: '/wp-admin/edit.php?post_status=draft&post_type=post', before: ['use:shared/post title=Unready status=draft'], expectations: ['count=#the-list .row-title=1', 'text=Unready'] },
  comment: { url: '/?p={{post.id}}', before: ['use:shared/post'], steps: ['fill:#comment=Well brewed', 'click:#submit'], expectations: ['url=#comment-', 'text=Well brewed'] },
  approve: {
    url: '/wp-admin/edit-comments.php',
    before: ['use:shared/comment state=hold'],
    steps: ['hover:#comment-{{comment.id}}', 'click:#comment-{{comment.id}} .approve a', 'reload'],
    expectations: ['selector=#comment-{{comment.id}}.approved'],
  },
  spam: {
    url: '/wp-admin/edit-comments.php',
    before: ['use:shared/comment words="Cheap pills"'],
    steps: ['hover:#comment-{{comment.id}}', 'click:#comment-{{comment.id}} .spam a', 'goto:/wp-admin/edit-comments.php?comment_status=spam'],
    expectations: ['text=Cheap pills'],
  },
  tag: { url: '/wp-admin/edit-tags.php?taxonomy=post_tag', vars: { tag: 'Herbal' }, steps: ['fill:#tag-name={{tag}}', 'click:#submit'], expectations: ['selector=#the-list .row-title >> text={{tag}}'] },
  page: { url: '/?page_id={{page.id}}', before: [NONCE, rest('page', 'POST', 'pages', '{"title": "Opening hours", "status": "publish"}')], steps: ['press:body=End'], expectations: ['title=Opening hours'] },
  tagline: { url: '/wp-admin/options-general.php', steps: ['type:#blogdescription=Leaves', 'click:#submit'], expectations: ['text=Settings saved', 'value=#blogdescription=Leaves'] },
};

test("a team's suite on WordPress", NEEDS_WORDPRESS, async (t) => {
  const site = await startWordPress(t);
  const inGroup = Object.entries(JOURNEYS).map(([name, journey]) => [name, { groups: ['all'], ...journey }]);
  const login = { url: '/wp-login.php', steps: site.signIn.map((step) => step.replace(site.password, '{{secret.WP_PASSWORD}}')), expectations: ['text=Dashboard'] };
  const project = new Project(t, {
    ...Object.fromEntries([...inGroup, ...Object.entries({ ...SHARED, login })].map(([name, json]) => [`.web-tester/journeys/${name}.json`, json])),
    '.web-tester/config.json': {
      baseUrl: site.origin,
      app: { reset: 'php reset.php', env: { SITE: site.root } },
      accounts: { default: { login: 'login', probe: { url: '/wp-admin/profile.php', expect: 'text=Howdy' } } },
    },
    'reset.php': RESET,
  });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start'], ['worktree', 'add', '../second']]) project.git(...args);
  await project.run(['secret', 'set', 'WP_PASSWORD'], { input: site.password });
  const countLogins = () => site.requests().filter((line) => line === 'POST /wp-login.php').length;
  const some = (...names) => (REPEAT ? Object.keys(JOURNEYS) : names);

  await t.test('passes each time, with one login', async () => {
    const run = await project.run(['journey', '--group', 'all', '--repeat', REPEAT ?? '1']);
    assert.equal(run.status, 0, run.output);
    assert.match(run.stdout, /pass rate: 100% for 11 journeys/);
    assert.equal(countLogins(), 1);
  });

  await t.test('passes from a second worktree, with no new login', async () => {
    const run = await project.run(['journey', ...some('tag', 'tagline')], { cwd: '../second' });
    assert.equal(run.status, 0, run.output);
    assert.equal(countLogins(), 1);
  });

  await t.test('passes as Playwright specs', async () => {
    project.env.WP_PASSWORD = site.password;
    const specs = await runExported(project, some('rename', 'approve'));
    assert.equal(specs.length, REPEAT ? 11 : 2);
    assert.deepEqual(specs.filter(({ ok }) => !ok).map(({ why }) => why), []);
  });
});
