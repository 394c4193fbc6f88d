// Serves the shop where ../capabilities.json expects it.
import { startShop } from './shop.js';

const { url } = await startShop(4100);
console.log(`The shop is open at ${url}`);
