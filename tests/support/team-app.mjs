// A small app with accounts, invitations by mail and a slow export, for ActionPlans to run against.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { serve } from './server.mjs';

/** Hands one raw message to a loopback SMTP server. */
export async function sendMail(port, to, message) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'data');
  socket.write(`EHLO app\r\nMAIL FROM:<app@example.test>\r\nRCPT TO:<${to}>\r\nDATA\r\nFrom: App <app@example.test>\r\nTo: ${to}\r\n${message}\r\n.\r\nQUIT\r\n`);
  await once(socket.resume(), 'close');
}

const form = (action, fields, button) => `<form method=post action=${action}>${fields.map((name) => `<input id=${name} name=${name} type=${name === 'password' ? name : 'text'}>`).join('')}<button>${button}</button></form>`;

/** Resolves to { origin, users, invitations }, the last two being the app's own maps. */
export async function startTeamApp(t, smtpPort) {
  const users = new Map([['owner@example.test', { password: 'owner-pass-1', verified: true, title: 'Boss ' }]]);
  const [sessions, invitations] = [new Map(), new Map()];
  let exportChecks = 0;

  // A handler returns a page's body, or { to } to redirect, with { as } to sign in.
  const route = (handle) => async (request, response) => {
    const email = sessions.get(request.headers.cookie);
    const fields = Object.fromEntries(new URLSearchParams(request.body));
    const reply = await handle({ email, user: users.get(email), fields, query: request.query, posted: request.method === 'POST' }).catch((error) => `Error: ${error.message}`);
    if (reply.as) {
      const cookie = `sid=${randomUUID()}`;
      sessions.set(cookie, reply.as);
      response.setHeader('set-cookie', cookie);
    }
    if (reply.to) response.writeHead(303, { location: reply.to }).end();
    else response.end(`<!doctype html><title>Team</title>${reply}`);
  };
  const signedIn = (handle) => route(async (call) => (call.user?.verified ? handle(call) : { to: '/login' }));

  const site = await serve(t, {
    '/': route(async () => 'Home'),
    '/login': route(async ({ posted, fields }) => (posted && users.get(fields.email)?.password === fields.password ? { as: fields.email, to: '/boards' } : form('/login', ['email', 'password'], 'Sign in'))),
    '/join': route(async ({ posted, fields }) => {
      if (!posted) return form('/join', ['email', 'password'], 'Sign up');
      const code = String(100000 + Math.floor(Math.random() * 900000));
      users.set(fields.email, { password: fields.password, code });
      await sendMail(smtpPort, fields.email, `Subject: Confirm\r\nContent-Transfer-Encoding: base64\r\n\r\n${btoa(`Your code is ${code}.`)}`);
      await sendMail(smtpPort, fields.email, 'Subject: Welcome\r\n\r\nGlad to have you.');
      await sendMail(smtpPort, 'stranger@example.test', 'Subject: Not yours\r\n\r\nYour code is 000111.');
      return { as: fields.email, to: '/confirm' };
    }),
    '/confirm': route(async ({ user, fields }) => {
      user.verified ||= fields.code === user.code;
      return user.verified ? { to: '/boards' } : form('/confirm', ['code'], 'Confirm');
    }),
    '/boards': signedIn(({ email }) => `<h1>Boards of ${email}</h1>Start your first board`),
    '/profile': signedIn(({ user, posted, fields }) => {
      if (posted) user.title = fields.title;
      return `<form method=post><input id=title name=title value="${user.title ?? ''}"><button>Save</button></form>${form('/leave', [], 'Close my account')}`;
    }),
    '/leave': signedIn(({ email }) => users.delete(email) && 'Account closed'),
    '/members': signedIn(async ({ posted, fields }) => {
      if (posted && !fields.guest) invitations.clear();
      if (fields.guest) {
        const token = randomUUID();
        invitations.set(token, { guest: fields.guest });
        const html = `<a href=3D"${site.origin}/">Team</a> <a href=3D"${site.origin}/i?from=3Dmail&amp;t=3D=\r\n${token}">Join us</a> &lt;b&gt;`;
        await sendMail(smtpPort, fields.guest, `Subject: You are invited\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n${html}`);
      }
      const rows = [...invitations.values()].map(({ guest, joined }) => `<li>${guest} ${joined ? 'joined' : 'invited'}${form('/members', [], 'Revoke')}`);
      return `${form('/members', ['guest'], 'Invite')}<input id=draft><ul>${rows.join('')}</ul>`;
    }),
    '/i': route(async ({ user, query, posted }) => {
      if (user) return 'Sign out first';
      invitations.get(query.get('t')).joined = posted;
      return posted ? 'You are on the team' : '<form method=post><button>Accept</button></form>';
    }),
    '/reports': route(async ({ posted, query }) => {
      if (posted) exportChecks = 1;
      if (posted) return { to: `/reports?${query}` };
      if (!exportChecks) return '<form method=post><button>Build report</button></form>';
      if (exportChecks++ < 3) return 'Building';
      exportChecks = 0;
      return query.has('broken') ? 'Report failed' : 'Report ready <a class=file href=/reply>report.csv</a>';
    }),
  });
  return { origin: site.origin, users, invitations };
}
