import type { ChatSummary } from '../summary.js';

const MASK = '[masked]';

/** `{n,}` would cost the engine a stack entry for each character, which megabytes overflow. */
const atLeast = (count: number, set: string): string => `[${set}]{${count}}[${set}]*`;
const word = (chars: number): string => atLeast(chars, String.raw`\w-`);

/** Secrets that say what they are. A summary cuts its text, so none needs its full length. */
const MARKED = new RegExp(
  [
    '-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$)',
    String.raw`\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-)${word(8)}`,
    String.raw`\b(?:npm_|hf_|pypi-|AIza)[A-Za-z0-9-]{20}[\w-]*`,
    String.raw`\b(?:AKIA|ASIA)${atLeast(8, 'A-Z0-9')}`,
    String.raw`\beyJ${word(8)}(?:\.[\w-]+){0,2}`,
  ].join('|'),
  'g',
);

const LABEL = '(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)';

/** Secrets that are known by what comes before them, which is kept. */
const LABELLED = new RegExp(
  [
    String.raw`(${LABEL}(?:_base)?["']?\s{0,3}[:=]\s{0,3}|--${LABEL} (?!-))(?:"${atLeast(4, '^"\\n')}|'${atLeast(4, "^'\\n")}|${atLeast(6, '^\\s"\'')})`,
    String.raw`(\bbearer |authorization: basic )${atLeast(12, '\\w+/=.~-')}`,
    String.raw`(://[^\s/:@]{0,64}:)[^\s/@]{1,256}(?=@)`,
  ].join('|'),
  'gi',
);

const LONG_WORD = /(?<![\w+-])[\w+-]{24}[\w+-]*/g;

/** Names, ids and hashes seldom mix both cases with digits, and random keys nearly always do. */
function looksRandom(run: string): boolean {
  return /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d\D+\d/.test(run);
}

/** Slashes cut base64 into words that are too short to be judged alone. */
const BASE64 = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40}[A-Za-z0-9+/]*/g;

/** Two in five of base64's characters are capitals, and far fewer of a path's. */
function looksEncoded(run: string): boolean {
  const start = run.slice(0, 256);
  return looksRandom(start) && start.replace(/[^A-Z]/g, '').length >= start.length / 5;
}

/** The text with whatever looks like a key, token or password replaced. */
export function maskSecrets(text: string): string {
  return text
    .replace(MARKED, MASK)
    .replace(LABELLED, (_, name, scheme, user) => `${name ?? scheme ?? user}${MASK}`)
    .replace(BASE64, (run) => (looksEncoded(run) ? MASK : run))
    .replace(LONG_WORD, (run) => (looksRandom(run) ? MASK : run));
}

type Said = Pick<ChatSummary, 'title' | 'lastPrompt' | 'preview' | 'queue' | 'turn' | 'lastTurn'>;

/** Masks what people and agents wrote in a summary. Without a secret, it is the same object. */
export function maskSummary<S extends Partial<Said>>(summary: S): S {
  let found = false;
  const mask = <T>(text: T): T => {
    if (typeof text !== 'string') return text;
    const masked = maskSecrets(text);
    found ||= masked !== text;
    return masked as T;
  };
  const { title, lastPrompt, preview, queue, turn, lastTurn } = summary;
  const masked: Partial<Said> = {
    title: mask(title),
    lastPrompt: mask(lastPrompt),
    preview: mask(preview),
    queue: queue?.map((queued) => ({ ...queued, prompt: mask(queued.prompt) })),
    turn: turn && { ...turn, prompt: mask(turn.prompt) },
    lastTurn: lastTurn && { ...lastTurn, errorText: mask(lastTurn.errorText) },
  };
  return found ? { ...summary, ...masked } : summary;
}
