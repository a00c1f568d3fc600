// Prints a PATH whose node can run Vite and Next. Debian 12's is too old, so npm supplies one.
import { npmPackages } from './packages.mjs';

const [major, minor] = process.versions.node.split('.').map(Number);
const folders = [process.env.PATH];
if (major < 20 || (major === 20 && minor < 19)) {
  const name = `node-${process.platform}-${process.arch}`;
  folders.unshift(`${await npmPackages(`${name}@20.20.2`)}/node_modules/${name}/bin`);
}
console.log(folders.join(':'));
