const sendMany = (tab, times) => Array(times).fill(`send ${tab} +0`).join('; ');

/** An invariant can only fail where it is at stake. These go where the quick schedules do not. */
export const EDGES = {
  'a prompt comes back after its tab has closed':
    'show A1 a; partition A refusing; send A1; closeTab A1; wait 30000',
  'a prompt comes back to a chat that its tab has left':
    'show A1 a; partition A refusing; send A1; show A1 b; wait 30000',
  'a prompt that a closed page left is refused to the next':
    'show A1 a; partition A refusing; send A1; closePage A; refuseNext B session/prompt; show B1 b',
  'more prompts wait than the journal holds': `show A1 a; partition A refusing; ${sendMany('A1', 65)}; wait 1; wait 30000`,
  'a prompt is typed over as it comes back': 'hold B up +0; loseHost B; send B1 +0; send B1',
  'a reply is read on from where its tab left the chat':
    'slowTurns home heeding; show A1 a; sendAndRead A1; say a; show A1 b; say a; say a; endTurn a',
  'a daemon crashes while its agent asks between turns': 'show A1 a; ask a; crashAndStart home',
};
