import { type ReactNode, useId, useState } from 'react';
import { IconButton } from './icon.js';

interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean;
  children: ReactNode;
}

function showModal(dialog: HTMLDialogElement | null): (() => void) | undefined {
  dialog?.showModal();
  dialog?.querySelector<HTMLElement>('[data-focus]')?.focus();
  // Closing, unlike removal, gives the focus back.
  return () => dialog?.close();
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, wide, children }: DialogProps): ReactNode {
  const heading = useId();
  return (
    <dialog
      ref={showModal}
      className="dialog"
      data-wide={wide}
      aria-labelledby={heading}
      onClose={onClose}
    >
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  danger?: boolean;
  /** The dialog closes once this succeeds, and otherwise shows why it did not. */
  onSubmit(fields: FormData): Promise<unknown>;
}

export function FormDialog({
  verb,
  danger,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const [outcome, setOutcome] = useState<'waiting' | Error>();
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setOutcome('waiting');
          onSubmit(new FormData(event.currentTarget)).then(dialog.onClose, setOutcome);
        }}
      >
        {children}
        {outcome instanceof Error && (
          <p className="problem" role="alert">
            {outcome.message}
          </p>
        )}
        <div className="button-row">
          <button type="button" className="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button
            type="submit"
            className={`button ${danger ? 'danger' : 'primary'}`}
            disabled={outcome === 'waiting'}
          >
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
