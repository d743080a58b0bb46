// Plays statechat's models on a UI of your own. Run it with: node examples/test-your-ui.mjs
import { createClient } from 'statechat/client';
import { pathsOf, screenOf, tabIsolation } from 'statechat/testing';

/** A pane's bubbles, drawn from a tab's view. */
function redraw(_bubbles, messages) {
  return messages;
}

/** The same, but it only ever patches what is there. Its state is right, and its screen lies. */
function patch(bubbles, messages) {
  return Object.assign([...bubbles], messages);
}

/** Starts the UI and gives its driver: what a person can do to it, and what they then see. */
function uiThatDrawsWith(draw) {
  return (options) => {
    const client = createClient(options);
    const panes = {};
    const openPane = () => {
      const pane = { tab: client.openTab(), bubbles: [] };
      pane.tab.subscribe((view) => {
        pane.bubbles = draw(pane.bubbles, screenOf(view).messages);
      });
      return pane;
    };
    const tabOf = (name) => {
      panes[name] ??= openPane();
      return panes[name].tab;
    };
    const ignore = () => {};
    return {
      show: (name, chat) => tabOf(name).select(chat),
      type: (name, text) => tabOf(name).setDraft(text),
      send: (name) => void tabOf(name).prompt(),
      stop: (name) => void tabOf(name).cancel().catch(ignore),
      allow(name) {
        const tab = tabOf(name);
        tab.answer(tab.view.permissions[0].permissionId, 'allow').catch(ignore);
      },
      loadOlder: (name) => void tabOf(name).loadOlder().catch(ignore),
      closeTab: (name) => tabOf(name).close(),
      read: (name) => ({ ...screenOf(tabOf(name).view), messages: panes[name].bubbles }),
      close: () => client.close(),
    };
  };
}

const paths = pathsOf(tabIsolation, { atMost: 20 });
for (const draw of [redraw, patch]) {
  try {
    for (const path of paths) await path.run({ ui: uiThatDrawsWith(draw) });
    console.log(`${draw.name}: passes ${paths.length} paths`);
  } catch (failure) {
    console.log(`${draw.name}: ${failure.message}`);
  }
}
