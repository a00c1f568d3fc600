// A Project that is a git repository.
import assert from 'node:assert/strict';
import { Project } from './project.mjs';

export class Repository extends Project {
  /** Starts with `files` committed on main. */
  constructor(t, files, env) {
    super(t, files, env);
    this.git('init', '--quiet');
    this.commit();
  }

  commit(files = {}) {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', 'Work');
  }

  /** Replaces the first `from` in a file, and returns the number of the line where it was. */
  edit(name, from, to) {
    const text = this.read(name);
    assert.ok(text.includes(from), `${name} lacks ${from}`);
    this.write({ [name]: text.replace(from, () => to) });
    return text.slice(0, text.indexOf(from)).split('\n').length;
  }
}

/** A result's changed files by path. */
export function changedFiles(result) {
  return Object.fromEntries(result.changes.files.map((file) => [file.path, file]));
}
