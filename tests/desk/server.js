// A small help desk, for docs/tutorial.md. It has no dependencies, and keeps its tickets in memory.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { addTicket, listTickets, workload } from './lib/tickets.js';

const FILES = {
  '/': ['index.html', 'text/html'],
  '/team': ['team.html', 'text/html'],
  '/tickets.js': ['tickets.js', 'text/javascript'],
  '/team.js': ['team.js', 'text/javascript'],
  '/desk.css': ['desk.css', 'text/css'],
};

const API = {
  'GET /api/tickets': listTickets,
  'POST /api/tickets': async (request) => addTicket(await json(request)),
  'GET /api/workload': workload,
};

async function answer(request) {
  const handler = API[`${request.method} ${request.url}`];
  if (handler) return [200, 'application/json', JSON.stringify(await handler(request))];
  if (!FILES[request.url]) return [404, 'text/plain', 'Not found'];
  const [name, type] = FILES[request.url];
  return [200, type, await readFile(new URL(`public/${name}`, import.meta.url))];
}

const { port } = parseArgs({ options: { port: { type: 'string' } } }).values;
createServer(async (request, response) => {
  const [status, type, body] = await answer(request).catch((error) => {
    console.error(error);
    return [500, 'text/plain', 'Something went wrong'];
  });
  response.writeHead(status, { 'Content-Type': `${type}; charset=utf-8` }).end(body);
}).listen(Number(port), '127.0.0.1', () => console.log(`The desk is at http://localhost:${port}`));
