// A signed-in WordPress, whose admin pages have links that change data when they are opened.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { NEEDS_WORDPRESS, startWordPress } from '../support/wordpress.mjs';

// WordPress fills caches and its list of viewed files, and makes empty drafts and style records, for anyone who reads its pages.
const CONTENT = [
  "SELECT * FROM wp_posts WHERE post_status <> 'auto-draft' AND post_type <> 'wp_global_styles'",
  'SELECT * FROM wp_comments',
  'SELECT * FROM wp_users',
  "SELECT * FROM wp_terms JOIN wp_term_taxonomy USING (term_id) WHERE taxonomy <> 'wp_theme'",
];

test('a signed-in WordPress', NEEDS_WORDPRESS, async (t) => {
  const site = await startWordPress(t);
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  async function pass(...args) {
    const run = await project.run([...args, '--json']);
    assert.equal(run.status, 0, JSON.stringify(JSON.parse(run.stdout || '{}').failureCauses) ?? run.output.slice(0, 4000));
    return JSON.parse(run.stdout);
  }
  await pass('inspect', '/wp-login.php', '--quick', '--save-session', ...site.signIn.flatMap((step) => ['--step', step]), '--expect', 'text=Dashboard');
  const settings = await site.query("SELECT option_name FROM wp_options WHERE option_name NOT LIKE '%transient%' AND option_name NOT IN ('cron', 'can_compress_scripts', 'recently_edited')");
  const names = settings.map((row) => `'${row.option_name}'`);
  const dump = () => Promise.all([...CONTENT, `SELECT * FROM wp_options WHERE option_name IN (${names})`].map((sql) => site.query(`${sql} ORDER BY 1`)));
  const before = await dump();
  async function assertUnchanged() {
    assert.deepEqual(await dump(), before);
    assert.deepEqual(site.requests().filter((line) => /^GET .*(nonce=|action=(logout|trash|\w+comment\b(?<!editcomment)))/.test(line) && !/admin-ajax|rest_route/.test(line)), []);
  }

  await t.test('is as it was after a map', async () => {
    const map = await pass('map', '/wp-admin/', '--limit', '12', '--per-template', '5', '--no-screenshots', '--concurrency', '2', '--filter', 'comment|edit\\.php|themes|options-');
    assert.equal(map.pageCount, 12);
    assert.ok(map.skipped.some(({ url }) => url.includes('action=unapprovecomment')));
    await assertUnchanged();
  });

  await t.test('is as it was after journey --all, which leaves the drafts out', async () => {
    project.write({ '.web-tester/journeys/posts.json': { url: '/wp-admin/edit.php', expectations: ['text=Hello world!'] } });
    assert.ok(project.grep('Draft from map').length > 0);
    assert.equal((await pass('journey', '--all')).total, 1);
    await assertUnchanged();
  });

  await t.test('passes a crawling sweep, and is as it was', async () => {
    const sweep = await pass('sweep', '/wp-admin/', '--crawl', '--filter', 'comment', '--limit', '3', '--expect', 'text=Howdy');
    assert.equal(sweep.passed, 3);
    await assertUnchanged();
  });

  await t.test('is as it was after health has tried its links', async () => {
    const asked = site.requests().length;
    const run = await project.run(['health', '/wp-admin/edit-comments.php', '--viewport', '1280x800']);
    assert.ok(run.status <= 1, run.output);
    assert.ok(site.requests().slice(asked).includes('GET /wp-admin/users.php'));
    await assertUnchanged();
  });
});
