import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { findMachines } from './diagrams/find-machines.js';
import { diagramPages } from './diagrams/pages.js';

const pages = diagramPages(await findMachines());
rmSync('diagrams', { recursive: true, force: true });
mkdirSync('diagrams');
for (const [name, text] of pages) writeFileSync(`diagrams/${name}`, text);
