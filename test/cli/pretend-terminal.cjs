// Preloaded so that pipes pass for a terminal: a real one needs a program that not every machine has.
process.stdin.setRawMode = () => process.stdin;
for (const stream of [process.stdin, process.stdout, process.stderr]) {
  Object.assign(stream, { isTTY: true, columns: 80, hasColors: () => false });
}
