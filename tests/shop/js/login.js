import './header.js';
import { setUser } from './store.js';

const form = document.querySelector('#login');

form.addEventListener('submit', (event) => {
  event.preventDefault();
  if (form.elements.password.value.length < 8) {
    document.querySelector('#error').textContent = 'Wrong email or password.';
    return;
  }
  setUser(form.elements.email.value);
  location.assign('/account/');
});
