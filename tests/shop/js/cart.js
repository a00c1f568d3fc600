import './header.js';
import { cartLines, cartTotal, fetchProducts, formatPrice, setQuantity } from './store.js';

const products = await fetchProducts();

function renderLine({ id, name, cents, quantity }) {
  const line = document.querySelector('#line').content.cloneNode(true);
  line.querySelector('img').src = `/images/${id}.svg`;
  line.querySelector('.name').textContent = `${quantity} × ${name}`;
  line.querySelector('.amount').textContent = formatPrice(cents * quantity);
  line.querySelector('button').ariaLabel = `Remove ${name}`;
  line.querySelector('button').addEventListener('click', () => setQuantity(id, 0));
  return line;
}

function showCart() {
  const lines = cartLines(products);
  document.querySelector('#empty').hidden = lines.length > 0;
  document.querySelector('#filled').hidden = lines.length === 0;
  document.querySelector('#lines').replaceChildren(...lines.map(renderLine));
  document.querySelector('#total').textContent = formatPrice(cartTotal(products));
}

addEventListener('shop-change', showCart);
showCart();
