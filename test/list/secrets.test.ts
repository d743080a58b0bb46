import { expect, test } from 'vitest';
import { maskSecrets, maskSummary } from '../../src/model/list/secrets.js';
import { summary } from './support/rows.js';

// Built here, so that no scanner takes this file for a leak.
const random = (chars) => 'q7Zp2Lk9Xw4Rt'.repeat(9).slice(0, chars);
const pem = (word) => `-----${word} RSA PRIVATE KEY-----`;

test.each([
  [`use sk-ant-api03-${random(90)} please`, 'use [masked] please'],
  [`line one\nsk-proj-${random(9)}`, 'line one\n[masked]'],
  [`ghp_${random(36)}, github_pat_${random(60)}`, '[masked], [masked]'],
  [`xoxb-1234-${random(12)}`, '[masked]'],
  [`id ${'AKIA'}ABCDEFGH23456789`, 'id [masked]'],
  [`eyJ${random(15)}.${random(20)}.${random(20)} expired`, '[masked] expired'],
  [`${pem('BEGIN')}\nMIIE\n${pem('END')} fails`, '[masked] fails'],
  [`cut off: ${pem('BEGIN')}\nMIIE`, 'cut off: [masked]'],
  ['export DB_PASSWORD=hunter22 && run', 'export DB_PASSWORD=[masked] && run'],
  ['{"api_key": "correct horse"}', '{"api_key": [masked]"}'],
  [`Authorization: Bearer ${'a1'.repeat(8)}`, 'Authorization: Bearer [masked]'],
  ['statechat host add lab --token hunter22 URL', 'statechat host add lab --token [masked] URL'],
  ['SECRET_KEY_BASE=3f786850e387550f', 'SECRET_KEY_BASE=[masked]'],
  [`try ${random(13)}/${random(7)}/${random(21)}= instead`, 'try [masked]= instead'],
  ['postgres://app:s3cret@db/app', 'postgres://app:[masked]@db/app'],
  [
    `${random(30)} is the end of a key whose start was cut`,
    '[masked] is the end of a key whose start was cut',
  ],
])('%j is masked', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

test.each([
  'Fix the token refresh in src/auth/sessionTokenRefreshCoordinator.ts',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b of task-list-scroll-position',
  'chat 123e4567-e89b-12d3-a456-426614174000 on https://example.com:8080/a@b',
  'open /Users/Ada/Projects/app2/src/components/v3/Sidebar/index.tsx with max_tokens=1000000',
  'The password is too short; see risk-assessment-notes.',
])('%j is left alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('every text of a summary that a person or an agent wrote is masked', () => {
  const text = `key ghp_${random(36)}`;
  const said = summary('a', {
    ...{ title: text, lastPrompt: text, preview: text },
    ...{ queue: [{ prompt: text }], turn: { prompt: text }, lastTurn: { errorText: text } },
  });
  expect(JSON.stringify(maskSummary(said))).toBe(
    JSON.stringify(said).replaceAll(text, 'key [masked]'),
  );
});

test.each(['a', 'aB', 'aB1/', 'sk-', 'token=', '://a:', 'eyJ', 'bearer ', '1', pem('BEGIN')])(
  'megabytes of %j are masked without stalling',
  (unit) => {
    const text = unit.repeat(15_000_000 / unit.length);
    expect(maskSecrets(text).length).toBeLessThan(2 * text.length);
  },
);
