import { createContext, type ReactNode, use, useState } from 'react';
import { Icon, type IconName } from '../ui/icon.js';

/** Which rows a person has opened or shut, by id. It outlasts a row that is scrolled out of the DOM. */
export const FoldChoices = createContext(new Map<string, boolean>());

interface FoldProps {
  id: string;
  icon: IconName;
  title: string;
  /** Stands at the end of the line. */
  note?: ReactNode;
  openAtFirst?: boolean;
  /** With none, there is nothing to open. */
  children?: ReactNode;
}

/** One line, which opens to show more. */
export function Fold({
  id,
  icon,
  title,
  note,
  openAtFirst = false,
  children,
}: FoldProps): ReactNode {
  const choices = use(FoldChoices);
  const [chosen, setChosen] = useState(choices.get(id));
  const open = chosen ?? openAtFirst;
  const toggle = (): void => {
    choices.set(id, !open);
    setChosen(!open);
  };
  return (
    <>
      <button
        type="button"
        className="fold"
        aria-expanded={open}
        disabled={!children}
        onClick={toggle}
      >
        <Icon name={icon} />
        <bdi className="clip">{title.slice(0, 300)}</bdi>
        {note}
        {children && <Icon name="chevron" />}
      </button>
      {open && children && <div className="fold-body">{children}</div>}
    </>
  );
}
