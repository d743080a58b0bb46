/** The WebSocket subprotocol that a daemon speaks. */
export const SUBPROTOCOL = 'acpmux.v1';

/** A browser cannot set headers, so it offers its token as a second subprotocol, after this. */
export const TOKEN_SUBPROTOCOL = 'acpmux.token.';
