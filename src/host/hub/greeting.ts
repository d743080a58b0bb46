import { PARAMS, parseParams } from '../../model/params.js';
import { VERSION } from '../../model/version.js';
import type { InitializeResult } from '../../model/wire.js';
import type { HubConnection } from './hub-connection.js';

export const CAPABILITIES = ['acpmux-v1'];

/** Serves `initialize`. `methods` are all that the hub serves. */
export function greet(
  given: unknown,
  connection: HubConnection,
  daemonId: string,
  methods: string[],
): InitializeResult {
  const { clientInfo, _meta } = parseParams(PARAMS.initialize, given);
  connection.name = clientInfo?.name ?? connection.name;
  connection.attachesItself = Boolean(_meta?.statechat);
  const under = (prefix: string): string[] => methods.filter((name) => name.startsWith(prefix));
  return {
    protocolVersion: 1,
    agentInfo: { name: 'acpmux', title: 'statechat', version: VERSION },
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, audio: true, embeddedContext: true },
      sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {} },
    },
    authMethods: [],
    _meta: {
      acpmux: {
        version: VERSION,
        build: 'statechat',
        origin: connection.origin,
        auth: connection.origin === 'local' ? 'localSocket' : 'listenerToken',
        capabilities: CAPABILITIES,
        extensions: under('_acpmux/'),
        operations: [],
        features: ['promptAccepted', 'turnIds', 'eventPaging', 'eventKinds', 'eventStream'],
      },
      statechat: {
        version: VERSION,
        daemonId,
        extensions: under('_statechat/'),
        features: ['joined', 'newKey', 'replaces', 'cancelRequest'],
      },
    },
  };
}
