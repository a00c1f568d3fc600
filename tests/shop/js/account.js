import './header.js';
import { formatPrice, getOrders, getUser, setUser } from './store.js';

function showAccount() {
  const orders = getOrders().map(({ number, cents, gift }) => `${number}: ${formatPrice(cents)}${gift ? ', gift wrapped' : ''}`);
  const items = (orders.length ? orders : ['No orders yet.']).map((textContent) => Object.assign(document.createElement('li'), { textContent }));
  document.querySelector('#orders').replaceChildren(...items);
  document.querySelector('#user').textContent = getUser();
  document.querySelector('#account').hidden = false;
}

document.querySelector('#sign-out').addEventListener('click', () => {
  setUser('');
  location.assign('/');
});

if (getUser()) showAccount();
else location.replace('/login/');
