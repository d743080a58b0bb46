import { describe, expect, test } from 'vitest';
import { waitFor } from 'xstate';
import { settle, watch, world } from './world.js';

const newTab = async () => (await (await world()).page()).client.newChat();

const WAYS = {
  'a tab': (tab) => tab.subscribe(() => {}),
  'a tab’s actor': (tab) => tab.actor.subscribe(() => {}).unsubscribe,
};

describe.each(Object.entries(WAYS))('a subscriber to %s', (_, subscribe) => {
  async function asked(tab) {
    const result = watch(tab.prompt('ask edit').result);
    await settle();
    return result;
  }

  test('that has left does not make a script hang on a request', async () => {
    const tab = await newTab();
    subscribe(tab)();
    expect((await asked(tab)).state).toBe('permission.unanswered');
  });

  test('that leaves while a request is open fails the handle then, if it was the last', async () => {
    const tab = await newTab();
    const [first, second] = [subscribe(tab), subscribe(tab)];
    const result = await asked(tab);
    first();
    first();
    await settle();
    expect(result.state).toBe('pending');

    second();
    await settle();
    expect([result.state, tab.view.permissions.length]).toEqual(['permission.unanswered', 1]);
  });

  test('that leaves and comes back at once, as under StrictMode, still watches', async () => {
    const tab = await newTab();
    const unsubscribe = subscribe(tab);
    const result = await asked(tab);
    unsubscribe();
    subscribe(tab);
    await settle();
    await tab.answer(tab.view.permissions[0].permissionId, 'allow');
    await settle();

    expect(result.state).toBe('resolved');
  });

  test('that leaves after the tab has left the chat fails the handle too', async () => {
    const tab = await newTab();
    const unsubscribe = subscribe(tab);
    const result = await asked(tab);
    tab.select(null);
    unsubscribe();
    await settle();

    expect(result.state).toBe('permission.unanswered');
  });
});

test('reading a tab’s actor is not watching it', async () => {
  const tab = await newTab();
  tab.actor.getSnapshot();
  const text = watch(tab.prompt('ask edit').text());
  await settle();

  expect(text.state).toBe('permission.unanswered');
});

test('a script that waits on the actor for a request is left to answer it', async () => {
  const tab = await newTab();
  const reply = tab.prompt('ask edit').text();
  await waitFor(tab.actor, ({ context }) => context.view.permissions.length > 0);
  await settle();
  await tab.answer(tab.view.permissions[0].permissionId, 'allow');

  expect(await reply).toBe('allowed');
});
