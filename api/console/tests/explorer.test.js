// The API explorer.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { parse, validate } from "graphql";
import { schema } from "../tools/schema.js";
import { box, MARKUP, press, sees, Shop } from "./shop.js";

const shop = await Shop.open();
after(() => shop.close());
await shop.store("s");

const answer = (page) => page.getByRole("region", { name: "Answer" });

async function run(page, operation, variables = "") {
  await box(page, "Operation").fill(operation);
  await box(page, "Variables").fill(variables);
  await press(page, "Run");
}

test("/graphiql opens the explorer, which loads nothing from elsewhere and shows labels", async () => {
  await shop.visit("/", async (page) => {
    const origins = new Set();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.goto(`${shop.url}/graphiql`);
    await press(page, "Run");
    await sees(answer(page), '"barcode": "s-milk"');
    const image = page.getByAltText("An image in the answer").first();
    assert.equal(await image.evaluate((it) => it.decode().then(() => it.naturalWidth)), 296);
    assert.deepEqual([...origins], [shop.url]);
  });
});

test("variables are sent as they are typed, and mistakes are shown at their place", async () => {
  const steps = async (page) => {
    const set = `mutation($price: Decimal) {
      itemsSet(storeId: "s", items: [{ itemId: "gold", name: "Gold", price: $price }]) { changed } }`;
    const sent = page.waitForRequest((request) => request.postData()?.includes("itemsSet"));
    await run(page, set, '{"price": 12.50}');
    assert.ok((await sent).postData().includes('{"price": 12.50}'));
    await sees(answer(page), "Status 200");
    await run(page, set, '{"price": "12.75"}');
    await sees(answer(page), '"changed": 1');
    assert.equal(await shop.price("s", "gold"), "12.75");
    await run(page, set, "{price}");
    await sees(answer(page), "The variables are not JSON");

    await run(page, 'query A { viewer { role } }\nquery B { store(id: "s") { item(itemId: "odd") { name } } }');
    await sees(answer(page), MARKUP);
    await run(page, "{\n  viewer { colour }\n}");
    await press(page, "Line 2");
    const marked = await box(page, "Operation").evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd));
    assert.equal(marked, "colour");

    await box(page, "History").selectOption({ index: 2 });
    await page.reload();
    assert.match(await box(page, "Operation").inputValue(), /^query A/);
    await page.getByText("Run with another key").click();
    await box(page, "Other key").fill("wrong");
    await press(page, "Run");
    await sees(answer(page), "UNAUTHENTICATED");
  };
  await shop.visit("/explorer", steps, { expected: /status of 40[01]/ });
});

test("a subscription shows its events until it is stopped", async () => {
  const { store } = await shop.ask('{ store(id: "s") { esls(first: 0) { eventCursor } } }');
  await shop.visit("/explorer", async (page) => {
    const watch = 'subscription($after: String) { eslUpdated(storeId: "s", after: $after) { barcode } }';
    await run(page, watch, JSON.stringify({ after: store.esls.eventCursor }));
    await sees(answer(page), "Listening");
    await shop.setItems("s", [{ itemId: "tea", price: "2.59" }]);
    await sees(answer(page), '"barcode": "s-tea"');
    await press(page, "Stop");
    await sees(answer(page), "Stopped");
  });
});

test("fields, arguments, input fields and enum values are offered", async () => {
  await shop.visit("/explorer", async (page) => {
    await box(page, "Operation").fill("");
    for (const typed of ["mut", " { storeSe", "(inp", ': { id: "}", gatew', ": SIM", " }) { userE"]) {
      await page.keyboard.type(typed);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.type(" { mes\n } } }");
    const whole = 'mutation { storeSet(input: { id: "}", gateway: SIMULATOR }) { userErrors { message } } }';
    assert.equal(await box(page, "Operation").inputValue(), whole);
    await box(page, "Operation").fill("{ viewer { ");
    await page.keyboard.press("Control+Space");
    await page.getByRole("option", { name: "tenantId" }).click();
    await page.keyboard.type(" } }");
    await page.keyboard.press("Control+Enter");
    await sees(answer(page), '"tenantId": "default"');
  });
});

test("the schema is searched and followed, and each root field has a valid example", async () => {
  await shop.visit("/explorer", async (page) => {
    const reference = page.getByRole("region", { name: "Schema" });
    await box(page, "Search the schema").fill("eslupd");
    await press(reference, "EslEvent!");
    await reference.getByRole("heading", { name: "EslEvent" }).waitFor();
    await press(reference, "Back");
    await press(reference, "Try store");
    assert.deepEqual(JSON.parse(await box(page, "Variables").inputValue()), { id: "" });
    await box(page, "Variables").fill('{"id": "s"}');
    await press(page, "Run");
    await sees(answer(page), '"currency": "EUR"');

    for (const root of [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]) {
      await press(reference.locator(".row").first(), root.name);
      const examples = await reference.getByRole("button", { name: /^Try / }).evaluateAll((buttons) =>
        buttons.map((each) => {
          each.click();
          return document.querySelector("textarea").value;
        }),
      );
      assert.equal(new Set(examples).size, Object.keys(root.getFields()).length);
      for (const example of examples) assert.deepEqual(validate(schema, parse(example)), [], example);
    }
  });
});
