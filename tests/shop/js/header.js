import { getCart, getUser } from './store.js';

function showCartCount() {
  const count = Object.values(getCart()).reduce((sum, quantity) => sum + quantity, 0);
  document.querySelector('#cart-count').textContent = count;
}

addEventListener('shop-change', showCartCount);
showCartCount();
if (getUser()) Object.assign(document.querySelector('#account-link'), { href: '/account/', textContent: 'Account' });
