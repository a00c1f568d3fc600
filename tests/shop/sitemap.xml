<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>http://localhost/</loc></url>
  <url><loc>http://localhost/products/harbour-teapot/</loc></url>
  <url><loc>http://localhost/products/morning-mug/</loc></url>
  <url><loc>http://localhost/products/noodle-bowl/</loc></url>
  <url><loc>http://localhost/products/stem-vase/</loc></url>
  <url><loc>http://localhost/products/supper-plate/</loc></url>
  <url><loc>http://localhost/products/milk-jug/</loc></url>
  <url><loc>http://localhost/cart/</loc></url>
  <url><loc>http://localhost/checkout/</loc></url>
  <url><loc>http://localhost/login/</loc></url>
  <url><loc>http://localhost/about/</loc></url>
</urlset>
