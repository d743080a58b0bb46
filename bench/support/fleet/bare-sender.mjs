// The floor for serving a list: it holds a file's bytes, and writes them to whoever connects.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';

const [file, socket] = process.argv.slice(2);
const bytes = readFileSync(file);
createServer((client) => client.end(bytes)).listen(socket, () => console.log('ready'));
