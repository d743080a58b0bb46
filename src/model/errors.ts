export const ErrorCode = {
  parse: -32700,
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  refused: -32000,
  unauthenticated: -32001,
  notFound: -32002,
  cancelled: -32800,
} as const;

/** A JSON-RPC error object. It is also how an error is held in a machine's context. */
export interface WireError {
  code: number;
  message: string;
  data?: { reason?: string } & Record<string, unknown>;
}

export interface ErrorDetails {
  /** The JSON-RPC code; a refusal (-32000) unless given. */
  code?: number;
  data?: Record<string, unknown>;
  cause?: unknown;
}

/** Every error that statechat raises. Branch on `reason`, which is stable; `message` is for people. */
export class StatechatError extends Error {
  override readonly name = 'StatechatError';
  readonly reason: string;
  readonly code: number;
  readonly data: Record<string, unknown>;

  constructor(reason: string, message: string, { code, data, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.reason = reason;
    this.code = code ?? ErrorCode.refused;
    this.data = data ?? {};
  }
}

/** Reasons for errors from daemons and agents that send a code alone. */
const REASON_OF_CODE: Record<number, string> = {
  [ErrorCode.parse]: 'message.malformed',
  [ErrorCode.invalidRequest]: 'message.invalid',
  [ErrorCode.unknownMethod]: 'method.unknown',
  [ErrorCode.invalidParams]: 'params.invalid',
  [ErrorCode.refused]: 'refused',
  [ErrorCode.unauthenticated]: 'unauthenticated',
  [ErrorCode.notFound]: 'not_found',
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasReason(error: unknown, ...reasons: string[]): error is StatechatError {
  return error instanceof StatechatError && reasons.includes(error.reason);
}

export function toWireError(error: unknown): WireError {
  return error instanceof StatechatError
    ? { code: error.code, message: error.message, data: { ...error.data, reason: error.reason } }
    : { code: ErrorCode.internal, message: messageOf(error), data: { reason: 'internal' } };
}

export function fromWireError({ code, message, data }: WireError): StatechatError {
  const { reason, ...rest } = typeof data === 'object' && data !== null ? data : { details: data };
  const known = typeof reason === 'string' ? reason : (REASON_OF_CODE[code] ?? 'internal');
  return new StatechatError(known, String(message), { code, data: rest });
}

export function invalidParams(reason: string, message: string): StatechatError {
  return new StatechatError(reason, message, { code: ErrorCode.invalidParams });
}

export function notFound(reason: string, message: string): StatechatError {
  return new StatechatError(reason, message, { code: ErrorCode.notFound });
}

export function unknownChat(key: string): StatechatError {
  return notFound(
    'session.not_found',
    `There is no chat ${JSON.stringify(key)}. \`statechat ls\` lists the chats.`,
  );
}

/** A refusal as plain data, for a machine's context. */
export function wireRefusal(reason: string, message: string): WireError {
  return { code: ErrorCode.refused, message, data: { reason } };
}
