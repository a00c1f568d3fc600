// A real app whose links change data: Debian's WordPress, on PHP's own server and a private MariaDB.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { keepData } from './both-ways.mjs';
import { debianPackages } from './packages.mjs';
import { freePort } from './server.mjs';

const MARIADB = '/usr/sbin/mariadbd';
const ADMIN = { username: 'ada', password: 'teatime123' };
const PACKAGES = ['wordpress', 'wordpress-theme-twentytwentythree', 'libjs-underscore', 'libjs-cropper', 'php-getid3'];
const run = promisify(execFile);

/** Options for a test that calls startWordPress: `test(name, NEEDS_WORDPRESS, …)`. */
export const NEEDS_WORDPRESS = { skip: ![MARIADB, '/usr/bin/php', '/usr/bin/apt-get'].every(fs.existsSync) && "Debian's php-cli and mariadb-server-core are not installed" };

const config = (origin, socket) => `<?php
const DB_NAME = 'wp', DB_USER = 'root', DB_PASSWORD = '', DB_HOST = 'localhost:${socket}', DB_CHARSET = 'utf8mb4', DB_COLLATE = '';
const WP_HOME = '${origin}', WP_SITEURL = '${origin}';
const WP_HTTP_BLOCK_EXTERNAL = true, DISABLE_WP_CRON = true, AUTOMATIC_UPDATER_DISABLED = true;
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
`;

// Neither the server nor its pages may ask anything of another host.
const OFFLINE = `<?php
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site is offline.'));
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_option_show_avatars', '__return_zero');
add_filter('wp_resource_hints', '__return_empty_array');
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_action('admin_init', fn() => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
header("Content-Security-Policy: default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:");
`;

/**
 * Runs a new WordPress until test `t` ends, with one administrator, a post, a page and a comment.
 * Resolves to { origin, username, password, signIn, root, query, requests }: `signIn` is the steps
 * that sign in at /wp-login.php, `root` is the site's folder, `query(sql)` resolves to rows, and
 * `requests()` lists each "METHOD PATH" that the server has logged. The files that came from the
 * packages are hard links, so replace one and never write into it.
 */
export async function startWordPress(t) {
  const packages = await debianPackages(...PACKAGES);
  const home = fs.mkdtempSync(join(tmpdir(), 'wt-wordpress-'));
  const [root, socket, data] = ['share/wordpress', 'db.sock', 'data'].map((name) => join(home, name));
  const servers = [];
  let log = '';
  keepData(t, () => {
    const logged = log;
    return () => (log = logged);
  });
  t.after(async () => {
    // PHP's workers outlive their parent, so each server's whole group is ended.
    for (const server of servers.filter(({ exitCode }) => exitCode === null)) {
      process.kill(-server.pid, 'SIGKILL');
      await once(server, 'close');
    }
    fs.rmSync(home, { recursive: true, force: true });
  });
  async function start(program, args, isReady) {
    const server = spawn(program, args, { detached: true, env: { ...process.env, PHP_CLI_SERVER_WORKERS: '4' } });
    servers.push(server);
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
    while (!(await isReady().catch(() => null))) {
      if (server.exitCode !== null) throw new Error(`${program} did not start:\n${log}`);
      await sleep(100);
    }
  }
  async function query(sql, database = 'wp') {
    const script = '$rows = (new mysqli("localhost", "root", "", $argv[1], 0, $argv[2]))->query($argv[3]); echo json_encode($rows === true ? [] : $rows->fetch_all(MYSQLI_ASSOC));';
    return JSON.parse((await run('php', ['-r', script, '--', database, socket, sql], { maxBuffer: Infinity })).stdout);
  }

  const origin = `http://127.0.0.1:${await freePort()}`;
  await run('cp', [fs.statSync(packages).dev === fs.statSync(home).dev ? '-RPl' : '-RP', join(packages, 'usr/share'), home]);
  fs.rmSync(join(root, 'wp-config.php'));
  fs.writeFileSync(join(root, 'wp-config.php'), config(origin, socket));
  for (const folder of [data, join(root, 'wp-content/mu-plugins')]) fs.mkdirSync(folder);
  fs.writeFileSync(join(root, 'wp-content/mu-plugins/offline.php'), OFFLINE);

  await start(MARIADB, ['--no-defaults', `--datadir=${data}`, `--socket=${socket}`, `--user=${userInfo().username}`, '--skip-networking', '--skip-grant-tables', '--skip-innodb', '--default-storage-engine=MyISAM'],
    () => query('CREATE DATABASE wp', ''));
  await run('php', ['-r', `const WP_INSTALLING = true; $_SERVER['HTTP_HOST'] = '127.0.0.1'; require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
    wp_install('Tea', '${ADMIN.username}', 'ada@example.test', false, '', '${ADMIN.password}');`], { cwd: root });
  await start('php', ['-d', 'opcache.enable_cli=1', '-S', new URL(origin).host, '-t', root], () => fetch(`${origin}/readme.html`));
  return {
    origin,
    ...ADMIN,
    // The page moves the focus to its first field 200 ms after it loads.
    signIn: ['wait:#user_login:focus', `fill:#user_login=${ADMIN.username}`, `fill:#user_pass=${ADMIN.password}`, 'click:#wp-submit'],
    root,
    query,
    requests: () => log.match(/(?<=\]: )[A-Z]+ \S+/g),
  };
}
