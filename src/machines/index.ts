export * from './agent.js';
export * from './chat.js';
export * from './connection.js';
export * from './fleet-walk.js';
