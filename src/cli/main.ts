import { Command } from 'commander';
import { VERSION } from '../model/version.js';
import { COMMANDS } from './command-table.js';
import { reportFailure } from './failure.js';
import { Output } from './output.js';
import { watchOutputPipes } from './stop-signal.js';

const program = new Command('statechat')
  .description('Run, follow and script chats with coding agents.')
  .version(VERSION, '--version', 'print the version')
  .option('--json', 'print JSON, one value a line')
  .helpCommand(false)
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride()
  .addHelpText('after', '\nTry `statechat new -m demo`, which needs no key.');

const out = new Output(() => program.opts().json === true);

for (const [verb, { summary }] of Object.entries(COMMANDS)) {
  program.command(verb).description(summary);
}
program.hook('preSubcommand', async (_program, command) => {
  const loaded = await COMMANDS[command.name()]?.load();
  loaded?.default(command, out);
});

// Commander's own `help <verb>` would skip the hook, and so describe a command with no options.
const args = process.argv.slice(2);
const asked = args[0] === 'help' ? [...args.slice(1), '--help'] : args;

watchOutputPipes();
program.parseAsync(asked, { from: 'user' }).catch((error: unknown) => {
  process.exitCode = reportFailure(error, out);
});
