export type { ListedChat } from '../../model/list/listed.js';
export type { WaitCondition } from '../../model/list/wire.js';
export { ChatList, type ChatListView, type WatchOptions } from './chat-list.js';
export { type ListOptions, listChats } from './list-chats.js';
export { type WaitOptions, type WaitResult, waitForChats } from './wait-for-chats.js';
