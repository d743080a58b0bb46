import { connect } from 'statechat/client';
import { tabMachine } from 'statechat/machines';

connect({ url: 'ws://127.0.0.1:47911', token: 'token' }).then((client) => {
  client.openTab('chat').subscribe(() => console.log(tabMachine.id));
});
