// Values with which a form that nobody has described can be filled.
/* exported sampleFor, isOfferedControl */

/** @type {Record<string, string>} */
const SAMPLES_BY_TYPE = {
  email: 'test@example.com',
  password: 'Sample-passw0rd',
  tel: '5550100123',
  url: 'https://example.com/',
  number: '1',
  search: 'test',
  date: '2030-01-15',
  time: '12:00',
  'datetime-local': '2030-01-15T12:00',
  month: '2030-01',
  week: '2030-W03',
};

/** @type {[RegExp, string][]} */
const SAMPLES_BY_NAME = [
  [/e-?mail/, SAMPLES_BY_TYPE.email],
  [/phone|mobile|\btel\b/, SAMPLES_BY_TYPE.tel],
  [/url|website/, SAMPLES_BY_TYPE.url],
  [/zip|post(al)?.?code/, '12345'],
  [/user|login|handle/, 'testuser'],
  [/(full|your).?name|^name\b/, 'Test User'],
  [/address|street/, '1 Test Street'],
  [/message|comment|description/, 'A test message.'],
];

/** A value that the field's own constraints accept, if there is one among a few. @param {HTMLInputElement | HTMLTextAreaElement} field */
function sampleFor(field) {
  const hints = `${field.name} ${field.id} ${field.autocomplete}`.trim().toLowerCase();
  const usual = SAMPLES_BY_TYPE[field.type] ?? SAMPLES_BY_NAME.find(([pattern]) => pattern.test(hints))?.[1] ?? 'test';
  const trial = document.createElement('input');
  for (const name of ['type', 'pattern', 'min', 'max', 'step']) {
    if (field.hasAttribute(name)) trial.setAttribute(name, field.getAttribute(name) ?? '');
  }
  const others = [trial.min, trial.max, ...[3, 4, 5, 6, 10, 16].map((length) => '1234567890123456'.slice(0, length)), 'test', 'TEST'];
  const fitted = [usual, ...others.filter(Boolean)].map((value) => value.padEnd(Math.min(field.minLength, 500), value).slice(0, field.maxLength > 0 ? field.maxLength : undefined));
  return fitted.find((value) => {
    trial.value = value;
    return trial.value === value && trial.validity.valid;
  }) ?? usual;
}

/** Not one that traps robots, out of sight or of the tab order. @param {Element} control */
function isOfferedControl(control) {
  const box = control.getBoundingClientRect();
  return isVisible(control) && box.right + scrollX > 0 && box.bottom + scrollY > 0 && !control.closest('[aria-hidden=true], [inert]');
}
