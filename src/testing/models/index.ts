import { cancelledRead } from './cancelled-read.js';
import { cancelledTurn } from './cancelled-turn.js';
import { listUnderChange } from './list-under-change.js';
import { lostPrompt } from './lost-prompt.js';
import type { Model } from './model.js';
import { rotation } from './rotation.js';
import { tabIsolation } from './tab-isolation.js';
import { tailHandOver } from './tail-hand-over.js';

export { cancelledTurn, lostPrompt, rotation, tabIsolation };

/** The models that act through a `UiDriver` alone, and so can be played on any UI. */
export const uiModels: readonly Model[] = [tabIsolation, lostPrompt, cancelledTurn, rotation];

/** Those, and the models that drive the client itself. */
export const models: readonly Model[] = [...uiModels, tailHandOver, listUnderChange, cancelledRead];
