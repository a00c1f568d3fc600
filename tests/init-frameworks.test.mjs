// What init guesses for servers that no package.json starts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const MANAGE = 'from django.core.management import execute_from_command_line\n';

for (const [name, files, command, port] of [
  ['Django', { 'manage.py': MANAGE }, 'python3 manage.py runserver', 8000],
  ['Django in a virtual environment, beside a bundler', { 'manage.py': MANAGE, '.venv/bin/python': '', 'package.json': { scripts: { dev: 'vite' } } }, '.venv/bin/python manage.py runserver', 8000],
  ['Flask', { 'app.py': '\ufefffrom flask import Flask\r\napp = Flask(__name__)\r\n' }, 'FLASK_RUN_DEBUG=1 python3 -m flask --app app --debug run --port 5000', 5000],
  ['a Flask package with a port', { 'app/__init__.py': 'import flask\n', '.flaskenv': 'FLASK_RUN_PORT=5050\n' }, 'FLASK_RUN_DEBUG=1 python3 -m flask --app app --debug run --port 5050', 5050],
  ['FastAPI with uv', { 'app/main.py': 'api = FastAPI()\nuvicorn.run(api, port=8100)\n', 'uv.lock': '' }, 'uv run python -m uvicorn app.main:api --reload --port 8100', 8100],
  ['Rails', { 'bin/rails': '', 'config/puma.rb': 'port ENV.fetch("PORT", 3100)\n' }, 'bin/rails server', 3100],
  ['a script that is no server', { 'main.py': 'print(1)\n', 'package.json': { scripts: { dev: 'vite' } } }, 'npm run dev', 5173],
]) {
  test(`init recognises ${name}`, async (t) => {
    const project = new Project(t, files);
    project.git('init', '--quiet');
    const { baseUrl, appCommand } = JSON.parse((await project.run(['init', '--json'])).stdout);
    assert.deepEqual([appCommand, baseUrl], [command, `http://localhost:${port}`]);
  });
}
