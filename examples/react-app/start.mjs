// Serves the app on an origin of its own, beside an engine that allows that origin.
//
//   node examples/react-app/start.mjs [port]
import { fileURLToPath } from 'node:url';
import { context } from 'esbuild';
import { createEngine } from 'statechat';

const here = fileURLToPath(new URL('.', import.meta.url));
const bundler = await context({
  entryPoints: [`${here}app.jsx`],
  outdir: here,
  bundle: true,
  format: 'esm',
  jsx: 'automatic',
  write: false,
});
const { port } = await bundler.serve({
  host: '127.0.0.1',
  port: Number(process.argv[2] ?? 5173),
  servedir: here,
});
const origin = `http://127.0.0.1:${port}`;

// For a daemon, this is `websocket.allowedOrigins` in its config.json.
const engine = await createEngine();
const { url, token } = await engine.listen({ allowedOrigins: [origin] });

console.log(`App:       ${origin}
Daemon:    ${url}
Token:     ${token}
Inspector: ${(await engine.link({ inspector: true })).url}`);
