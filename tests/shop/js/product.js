import './header.js';
import { getCart, setQuantity } from './store.js';

const form = document.querySelector('#buy');

form.addEventListener('submit', (event) => {
  event.preventDefault();
  const id = form.dataset.product;
  setQuantity(id, (getCart()[id] ?? 0) + form.elements.quantity.valueAsNumber);
  document.querySelector('#added').hidden = false;
});
