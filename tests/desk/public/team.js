async function showWorkload() {
  const reply = await fetch('/api/workload');
  document.querySelector('[role=alert]').textContent = reply.ok ? '' : 'The workload could not be loaded';
  const items = Object.entries(reply.ok ? await reply.json() : {}).map(([name, count]) => {
    const item = document.createElement('li');
    item.textContent = `${name}: ${count}`;
    return item;
  });
  document.querySelector('#workload').replaceChildren(...items);
}

document.querySelector('#show').addEventListener('click', showWorkload);
