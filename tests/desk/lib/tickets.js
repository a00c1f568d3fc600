const tickets = [
  { title: 'The printer is jammed', owner: { name: 'Ada' } },
  { title: 'The VPN drops at noon', owner: { name: 'Ada' } },
  { title: 'A new laptop for Sam', owner: null },
];

export function listTickets() {
  return tickets;
}

export function addTicket({ title }) {
  const ticket = { title, owner: null };
  tickets.push(ticket);
  return ticket;
}

export function workload() {
  const counts = {};
  for (const ticket of tickets) {
    const name = ticket.owner ? 'Assigned' : 'Unassigned';
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}
