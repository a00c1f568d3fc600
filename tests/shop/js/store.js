// The shop's state. The cart and orders are in local storage, and the login is a cookie.
const read = (key, empty) => JSON.parse(localStorage.getItem(key)) ?? empty;

function write(key, value) {
  localStorage.setItem(key, JSON.stringify(value));
  dispatchEvent(new Event('shop-change'));
}

export const formatPrice = (cents) => `$${(cents / 100).toFixed(2)}`;

export async function fetchProducts() {
  const response = await fetch('/products.json');
  return response.json();
}

/** Maps product ids to quantities. */
export const getCart = () => read('cart', {});

export function setQuantity(id, quantity) {
  write('cart', { ...getCart(), [id]: quantity || undefined });
}

export function cartLines(products) {
  const cart = getCart();
  return products.filter(({ id }) => cart[id]).map((product) => ({ ...product, quantity: cart[product.id] }));
}

export const cartTotal = (products) => cartLines(products).reduce((sum, line) => sum + line.cents * line.quantity, 0);

export const getOrders = () => read('orders', []);

export function placeOrder(details) {
  const order = { ...details, number: `K-${1001 + getOrders().length}` };
  write('orders', [...getOrders(), order]);
  write('cart', {});
  return order;
}

export function getUser() {
  return decodeURIComponent(document.cookie.match(/(?:^|; )user=([^;]*)/)?.[1] ?? '');
}

/** An empty address signs out. */
export function setUser(email) {
  document.cookie = `user=${encodeURIComponent(email)}; path=/; samesite=lax; max-age=${email ? 86400 : 0}`;
}
