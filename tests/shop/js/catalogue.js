import './header.js';
import { fetchProducts, formatPrice } from './store.js';

const search = document.querySelector('#search');
const products = await fetchProducts();

function renderCard(product) {
  const card = document.querySelector('#card').content.cloneNode(true);
  card.querySelector('a').href = `/products/${product.id}/`;
  card.querySelector('img').src = `/images/${product.id}.svg`;
  card.querySelector('h2').textContent = product.name;
  card.querySelector('p').textContent = formatPrice(product.cents);
  return card;
}

function showMatches() {
  const query = search.value.trim().toLowerCase();
  const matches = products.filter(({ name }) => name.toLowerCase().includes(query));
  document.querySelector('#products').replaceChildren(...matches.map(renderCard));
  document.querySelector('#found').textContent = matches.length === 1 ? '1 product' : `${matches.length || 'No'} products`;
}

search.addEventListener('input', showMatches);
showMatches();
