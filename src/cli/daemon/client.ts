import { type Client, connect, type UnsentPrompt } from '../../client-node.js';
import { homeAt } from '../../io/home.js';
import { CLIENT_NAME, cliRuntime, type DaemonUse } from './connection.js';
import { dialOnDemand } from './dial.js';

/** The journal forgets a prompt that it hands back, so this is the last chance to show its text. */
function showUnsent({ chat, problem, text }: UnsentPrompt): void {
  cliRuntime.onError(
    `An earlier prompt for ${chat ?? 'a new chat'} was not sent. ${problem.message}\n${text}`,
  );
}

/** Runs a command that opens chats or sends prompts. The daemon is started if need be. */
export async function withClient<T>(
  { signal, needsDaemon }: DaemonUse,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const home = homeAt();
  const client = await connect({
    home: home.dir,
    dial: dialOnDemand(home, needsDaemon),
    name: CLIENT_NAME,
    signal,
    onError: cliRuntime.onError,
    onUnsent: showUnsent,
  });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
