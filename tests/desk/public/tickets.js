const dialog = document.querySelector('dialog');
const form = document.querySelector('form');

function show({ title }) {
  const item = document.createElement('li');
  item.textContent = title;
  document.querySelector('#tickets').append(item);
}

async function save(event) {
  event.preventDefault();
  const reply = await fetch('/api/tickets', { method: 'POST', body: JSON.stringify({ title: form.elements.title.value }) });
  if (reply.ok) show(await reply.json());
  document.querySelector('[role=status]').textContent = reply.ok ? 'Ticket saved' : 'The ticket could not be saved';
  form.reset();
  dialog.close();
}

document.querySelector('#new').addEventListener('click', () => dialog.showModal());
form.addEventListener('submit', save);
(await (await fetch('/api/tickets')).json()).forEach(show);
