// What people type as prices.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pricedItems } from "../web/campaigns/rows.js";
import { money, parseAmount } from "../web/core/amount.js";

test("a typed price is kept exactly", () => {
  const prices = {
    1.99: "1.99",
    " 1,99 ": "1.99",
    ",69": "0.69",
    1299: "1299",
    0.129: "0.129",
    "1.2990": "1.299",
    "1.299,50": "1299.50",
    "1,299.50": "1299.50",
    "90071992547409.93": "90071992547409.93",
  };
  for (const [typed, price] of Object.entries(prices)) assert.equal(parseAmount(typed), price);
});

test("a doubtful price is never guessed", () => {
  for (const typed of ["1.299", "1,299", "129.900"]) assert.throws(() => parseAmount(typed), /could be/);
  for (const typed of ["", "1.2.3", "-1", "1e3", "1 99", "1,", "12,34.5"])
    assert.throws(() => parseAmount(typed), /not a/);
});

test("a price is shown with all its decimals", () => {
  assert.equal(money("1.299", { locale: "en-IE", currency: "EUR" }), "€1.299");
  assert.equal(money("2", { locale: "en-IE", currency: "EUR" }), "€2.00");
});

test("a campaign's line has one id and one price", () => {
  assert.deepEqual(pricedItems("a 1,99\n\nb c\t2"), [
    { itemId: "a", price: "1.99" },
    { itemId: "b c", price: "2" },
  ]);
  assert.throws(() => pricedItems("a 1 299"), /one price/);
  assert.throws(() => pricedItems("a 1\na 2"), /twice/);
});
