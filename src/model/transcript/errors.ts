import { StatechatError } from '../errors.js';

const PROBLEMS = {
  missing: 'does not exist. Check the path.',
  unreadable: 'cannot be read: permission is denied. Check its owner and mode.',
  folder: 'is a folder. Name one of the .jsonl files in it.',
  not_a_file: 'is a pipe, socket or device. Save its contents to a file, and open that.',
  empty: 'is empty, or its first line is still being written. Try again after the first prompt.',
  foreign: 'is not a Claude Code or Codex transcript: no line of it is a record of either.',
  utf16: 'is saved as UTF-16, and a transcript is UTF-8. Convert it with iconv.',
  line_endings: 'ends its lines with CR alone, and a transcript uses LF. Convert it with mac2unix.',
  corrupt: 'is not a whole zstd file. Check it with `zstd -t`.',
  replaced: 'has been replaced or rewritten since.',
  changed: 'was replaced or rewritten while it was being read. Try again.',
} as const;

export type Problem = keyof typeof PROBLEMS;

/** An error with the reason `transcript.<problem>`. */
export function transcriptError(problem: Problem, path: string): StatechatError {
  return new StatechatError(`transcript.${problem}`, `${path} ${PROBLEMS[problem]}`, {
    data: { path },
  });
}

export function isFileProblem(error: unknown): boolean {
  return error instanceof StatechatError && error.reason.startsWith('transcript.');
}
