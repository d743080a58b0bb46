import { type ReactNode, useCallback, useId, useLayoutEffect, useMemo, useState } from 'react';
import { type NewChatOptions, POLICIES, type Policy, type Tab } from '../../client.js';
import { POLICY_WORDS } from '../composer/settings.js';
import { recentFolders } from '../list/arrange.js';
import { useSession } from '../shell/session.js';
import { useConnection } from '../shell/use-connection.js';
import { useAnswer } from '../ui/use-answer.js';

/** What an empty tab's first prompt makes its chat with. A field left blank takes the daemon's default. */
export function NewChat({ tab }: { tab: Tab }): ReactNode {
  const { chats } = useSession();
  const { link } = useConnection();
  const [options, setOptions] = useState(tab.newChat);
  const { harness, cwd, policy, peer } = options;
  const choose = (change: NewChatOptions): void => {
    tab.newChat = { ...options, ...change };
    setOptions(tab.newChat);
  };

  const offer = useAnswer(
    useCallback(async (signal) => link?.request('_acpmux/harnesses', {}, { signal }), [link]),
  ).value;
  const fleet = useAnswer(
    useCallback(async (signal) => link?.request('_acpmux/peers', {}, { signal }), [link]),
  ).value;
  const known = useAnswer(useCallback(() => chats.loaded, [chats])).value;
  const folders = useMemo(
    () => (known ? recentFolders(chats.getSnapshot().rows, (chat) => chat.peer === peer) : []),
    [chats, known, peer],
  );
  const folderList = useId();

  // The offer is this daemon's, and says nothing of a peer.
  const isMissing = (name = ''): boolean => !peer && offer?.harnesses[name]?.installed === false;
  const lacksDefault = isMissing(offer?.defaultHarness);
  useLayoutEffect(() => {
    if (lacksDefault && !harness) choose({ harness: 'demo' });
  });

  return (
    <div className="new-chat">
      <h2>New chat</h2>
      <div className="fields">
        <label>
          Harness
          <select
            value={harness ?? ''}
            onChange={({ target }) => choose({ harness: target.value || undefined })}
          >
            <option value="" disabled={lacksDefault}>
              {offer && !peer ? `Default (${offer.defaultHarness})` : 'Default'}
            </option>
            {[...new Set([...Object.keys(offer?.harnesses ?? {}), harness])]
              .filter(Boolean)
              .map((name) => (
                <option key={name} value={name}>
                  {isMissing(name) ? `${name} (not installed)` : name}
                </option>
              ))}
          </select>
        </label>
        <label>
          Permissions
          <select
            value={policy ?? ''}
            onChange={({ target }) => choose({ policy: (target.value as Policy) || undefined })}
          >
            <option value="">As configured</option>
            {POLICIES.map((name) => (
              <option key={name} value={name}>
                {POLICY_WORDS[name]}
              </option>
            ))}
          </select>
        </label>
        {!!fleet?.peers.length && (
          <label className="whole">
            Host
            <select
              value={peer ?? ''}
              onChange={({ target }) => choose({ peer: target.value || undefined })}
            >
              <option value="">This daemon</option>
              {fleet.peers.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        <label className="whole">
          Folder
          <input
            defaultValue={cwd}
            list={folderList}
            placeholder="An absolute path, or blank for the default"
            spellCheck={false}
            autoCapitalize="off"
            onChange={({ target }) => choose({ cwd: target.value.trim() || undefined })}
          />
          <datalist id={folderList}>
            {folders.map((path) => (
              <option key={path} value={path} />
            ))}
          </datalist>
        </label>
      </div>
      <p>
        Your first prompt begins it. The <code>demo</code> harness needs no account.
      </p>
      {lacksDefault && (
        <p>
          The default harness, {offer?.defaultHarness}, is not installed. To see how to install it,
          run <code>statechat doctor</code>.
        </p>
      )}
    </div>
  );
}
