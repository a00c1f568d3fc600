// Stands in for Beryl's CLI, which the tests cannot reach. It refuses any command or flag that is
// not in Beryl's command reference. Its cloud is the JSON file that STAND_IN_CLOUD names:
//   tests[]   {id, title, groups[], plan}
//   accounts[] {id, label, type}
//   replies   {"tests recompile": {status, stdout, stderr}}, in place of a command's own work
//   calls[]   {args, input}, which it appends
import fs from 'node:fs';

const SCOPE = ['workspace=', 'project=', 'json'];
// The number of operands, and the flags; one that ends in = takes a value.
const COMMANDS = {
  login: [0, 'token=', 'otp', 'email=', 'code=', 'token-name=', 'json'],
  'tests list': [0, 'env=', 'group=', 'wide', 'access=', 'page=', 'page-size=', 'status=', 'ungrouped', 'q=', ...SCOPE],
  'tests plan': [1, ...SCOPE],
  'tests set-plan': [1, 'file=', 'plan=', 'description=', ...SCOPE],
  'tests recompile': [1, 'file=', 'plan=', ...SCOPE],
  'jobs create': [1, 'file=', 'text=', 'content-base64=', 'filename=', 'env=', 'account=', 'ci', ...SCOPE],
  'accounts capture': [0, 'file=', 'session=', 'label=', 'email=', 'env=', 'default', ...SCOPE],
  'accounts list': [0, 'env=', 'throwaway-limit=', ...SCOPE],
  'accounts get-login': [1, 'surface=', ...SCOPE],
  'accounts set-login': [1, 'file=', 'plan=', 'probe=', 'base-hash=', 'surface=', ...SCOPE],
  'runs trigger': [0, 'test=', 'group=', 'env=', 'url-override=', 'header=', 'watch', 'timeout=', 'fail-fast', 'retries=', 'commit=', 'branch=', ...SCOPE],
  'runs watch': [1, 'timeout=', 'fail-fast', ...SCOPE],
};

function finish({ status = 0, stdout = '', stderr = '' }) {
  fs.writeFileSync(process.env.STAND_IN_CLOUD, JSON.stringify(cloud));
  fs.writeSync(1, typeof stdout === 'string' ? stdout : JSON.stringify(stdout));
  fs.writeSync(2, stderr);
  process.exit(status);
}

const refuse = (why) => finish({ status: 2, stderr: `error: ${why}\n` });

const cloud = JSON.parse(fs.readFileSync(process.env.STAND_IN_CLOUD, 'utf8'));
const args = process.argv.slice(2);
const input = fs.readFileSync(0, 'utf8');
(cloud.calls ??= []).push({ args, input });

const name = [args.slice(0, 2).join(' '), args[0]].find((words) => words in COMMANDS) ?? refuse('unknown command');
const [operandCount, ...known] = COMMANDS[name];
const [operands, flags] = [[], {}];
for (const rest = args.slice(name.split(' ').length); rest.length;) {
  const word = rest.shift();
  const flag = word.slice(2);
  if (!word.startsWith('--')) operands.push(word);
  else if (known.includes(flag)) flags[flag] = true;
  else if (known.includes(`${flag}=`) && rest.length) flags[flag] = rest.shift();
  else refuse(`unknown flag ${word}`);
}
if (operands.length !== operandCount) refuse('wrong number of arguments');

const findTest = () => cloud.tests.find(({ id }) => id === operands[0]) ?? finish({ status: 1, stderr: 'error: no such test\n' });
// A stored plan comes back with its defaults spelt out.
const store = () => void (findTest().plan = { after: null, requires_auth: false, ...JSON.parse(input) });

const WORK = {
  'tests list': () => cloud.tests.filter(({ groups = [] }) => !flags.group || groups.includes(flags.group)).map(({ id, title }) => ({ id, title })),
  'tests plan': () => findTest().plan,
  'tests set-plan': () => store() ?? {},
  'tests recompile': () => store() ?? { persisted: true, verdict: 'keep' },
  'jobs create': () => ({ id: 'job-1' }),
  'accounts list': () => cloud.accounts ?? [],
  'accounts capture': () => (cloud.accounts = [{ id: 'acc_1', label: flags.label, type: 'captured' }])[0],
  'accounts get-login': () => ({ login_plan_hash: 'hash1' }),
};

if (name === 'runs watch') {
  process.on('SIGINT', () => finish({ status: 7, stdout: 'stopped\n' }));
  fs.writeSync(1, 'watching\n');
  setInterval(() => {}, 1000);
} else {
  finish(cloud.replies?.[name] ?? { stdout: WORK[name]?.() ?? `${name} done\n` });
}
