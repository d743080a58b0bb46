import {
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { Tab } from '../../client.js';
import { isTranscript, useView } from '../chat/use-view.js';
import { attempt } from '../ui/toasts.js';
import { attachImages } from './images.js';

const MOST_SUGGESTIONS = 8;
/** There, Enter is a new line, and taking the focus would raise a keyboard over the chat. */
const touchScreen = matchMedia('(pointer: coarse)');

interface PromptBoxProps {
  tab: Tab;
  shown: boolean;
  onSend(): void;
}

/** The draft, and the agent's slash commands that it could become. */
export function PromptBox({ tab, shown, onSend }: PromptBoxProps): ReactNode {
  const chat = useView(tab, (view) => view.chat);
  const draft = useView(tab, (view) => view.draft);
  const viewOnly = useView(tab, isTranscript);
  const commands = useView(tab, ({ detail }) => detail?.availableCommands) ?? [];
  const [pointed, setPointed] = useState(0);
  const [dismissed, setDismissed] = useState<string>();
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();

  // A new element has its caret before the draft that it is given.
  useLayoutEffect(() => box.current?.setSelectionRange(draft.length, draft.length), [chat]);
  // Each chat that is opened takes the focus.
  useLayoutEffect(() => {
    if (shown && !touchScreen.matches) box.current?.focus({ preventScroll: true });
  }, [shown, chat]);

  const typed = draft === dismissed ? undefined : /^\/(\S*)$/.exec(draft)?.[1]?.toLowerCase();
  const placeOf = (name: string): number =>
    typed === undefined ? -1 : name.toLowerCase().indexOf(typed);
  const suggestions = commands
    .filter((it) => typeof it?.name === 'string' && placeOf(it.name) >= 0)
    .sort((a, b) => placeOf(a.name) - placeOf(b.name))
    .slice(0, MOST_SUGGESTIONS);
  const suggested = suggestions[pointed];

  function keyDown(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    // Safari ends a composition before its Enter, which only this code tells apart.
    if (nativeEvent.isComposing || nativeEvent.keyCode === 229) return;
    const sends = key === 'Enter' && !shiftKey && (ctrlKey || metaKey || !touchScreen.matches);
    const step = Number(key === 'ArrowDown') - Number(key === 'ArrowUp');
    if (suggested && step) setPointed((pointed + step + suggestions.length) % suggestions.length);
    else if (suggested && key === 'Escape') setDismissed(draft);
    else if (suggested && (key === 'Tab' || (sends && draft !== `/${suggested.name}`)))
      tab.setDraft(`/${suggested.name} `);
    else if (key === 'Escape' && tab.view.running && !viewOnly) void attempt(() => tab.cancel());
    else if (sends) onSend();
    else return;
    event.preventDefault();
  }

  return (
    <>
      {suggested && (
        <div id={listId} className="suggestions" role="listbox" aria-label="Commands">
          {suggestions.map(({ name, description, input }, index) => (
            <button
              key={name}
              id={`${listId}-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === pointed}
              onClick={() => {
                tab.setDraft(`/${name} `);
                box.current?.focus();
              }}
            >
              <code>{`/${name} ${input?.hint ?? ''}`}</code>
              <span className="clip">{description}</span>
            </button>
          ))}
        </div>
      )}
      <textarea
        // The browser's undo history belongs to the element, and must not pass to another chat.
        key={chat}
        ref={box}
        rows={2}
        dir="auto"
        value={draft}
        aria-label="Prompt"
        aria-controls={suggested && listId}
        aria-activedescendant={suggested && `${listId}-${pointed}`}
        placeholder={placeholder(viewOnly, commands.length > 0)}
        onKeyDown={keyDown}
        onChange={({ target }) => {
          tab.setDraft(target.value);
          setPointed(0);
        }}
        onPaste={(event) => {
          const { files, types } = event.clipboardData;
          // Spreadsheets and editors put a picture of what was copied beside its text.
          if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html')))
            return;
          event.preventDefault();
          void attempt(() => attachImages(tab, [...files]));
        }}
      />
    </>
  );
}

function placeholder(viewOnly: boolean, hasCommands: boolean): string {
  if (viewOnly) return 'This is a transcript. A prompt adopts it and goes on here.';
  return hasCommands ? 'Write a prompt, or / for commands' : 'Write a prompt';
}
