import './header.js';
import { cartTotal, fetchProducts, formatPrice, getUser, placeOrder } from './store.js';

const form = document.querySelector('#checkout');
const { email, delivery, gift } = form.elements;
const products = await fetchProducts();

const total = () => cartTotal(products) + Number(delivery.selectedOptions[0].dataset.cents);

function showTotal() {
  document.querySelector('#total').textContent = formatPrice(total());
}

function findProblem() {
  if (cartTotal(products) === 0) return 'Your cart is empty.';
  const field = form.querySelector('input:invalid');
  return field ? `Enter a valid ${field.labels[0].textContent.toLowerCase()}.` : '';
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  const problem = findProblem();
  document.querySelector('#error').textContent = problem;
  if (problem) return;
  const order = placeOrder({ cents: total(), gift: gift.checked });
  document.querySelector('#order-number').textContent = order.number;
  document.querySelector('#order-total').textContent = formatPrice(order.cents);
  form.hidden = true;
  document.querySelector('#confirmation').hidden = false;
});

delivery.addEventListener('change', showTotal);
email.value ||= getUser();
showTotal();
